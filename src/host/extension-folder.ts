export { type ExtensionSettings as Wishes, writeExtension } from '../sources/extension/folder.js';
