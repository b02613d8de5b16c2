// Entry of dist/pagewire.chat.js. The first copy on a page defines the element, so that copy's `draftForm` is the one
// to keep.
import type { Untyped } from '../../injected/registry/dialects.js';
import { draftForm } from './index.js';

const page: Untyped = window;
page.pagewire = { draftForm, ...page.pagewire };
