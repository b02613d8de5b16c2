// The entry of dist/pagewire.chat.js. The first copy on a page defines the element, so its forms are the ones that count.
import type { Loose } from '../../injected/registry/dialects.js';
import { draftForm } from './index.js';

const page: Loose = window;
page.pagewire = { draftForm, ...page.pagewire };
