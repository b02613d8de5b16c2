export { PagewireError } from './core/errors.js';
