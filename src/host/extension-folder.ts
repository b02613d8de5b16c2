export { type Wishes, writeExtension } from '../sources/extension/folder.js';
