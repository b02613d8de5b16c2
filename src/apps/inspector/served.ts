// The script of the page that `pagewire serve` serves.
import { QuestionList } from './consent.js';
import { defineInspector } from './element.js';
import { PagePicker } from './page-view/picker.js';
import { serverBackend } from './server-backend.js';
import css from './styles/page-view.css';

document.body.style.margin = '0';
document.querySelector('pagewire-inspector')?.setAttribute('fullscreen', '');
defineInspector(serverBackend, { PagePicker, QuestionList, css });
