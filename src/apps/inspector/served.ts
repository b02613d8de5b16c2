// The script of the page that `pagewire serve` serves.
import { ConsentList } from './consent.js';
import { defineInspector } from './element.js';
import { PagePicker } from './page-view/picker.js';
import { createServerBackend } from './server-backend.js';
import css from './styles/page-view.css';

document.body.style.margin = '0';
document.querySelector('pagewire-inspector')?.setAttribute('fullscreen', '');
defineInspector(createServerBackend, { PagePicker, QuestionList: ConsentList, css });
