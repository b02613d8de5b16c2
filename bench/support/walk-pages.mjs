// A walk through Redmine: sign in, find the bug about invoices, read it, look at the open issues and file a follow-up.
//
// Each page has the `facts` that an agent takes from it, and the `steps` that lead to the next page. A fact is a few texts
// that belong together, in their order. A step's control has a role and a pattern for its name, because two programs
// may compute one name differently. A control that is `inMenu` is in the header of an earlier page too.

const link = (name, more) => ({ do: 'click', role: 'link', name, ...more });
const button = (name) => ({ do: 'click', role: 'button', name });
const fill = (name, value, more) => ({ do: 'fill', role: 'textbox', name, value, ...more });
const select = (name, value) => ({ do: 'select', role: 'combobox', name, value });

const BUG = 'VAT is rounded wrongly on invoices';
const SUBJECT = 'Correct the invoices that were already sent';
const DESCRIPTION = 'Customers who were charged a cent too much need a credit note.';

export const walkPages = ({ login, password }) => [
  { name: 'Home', facts: [], steps: [link(/^Sign in$/)] },
  { name: 'Sign in', facts: [], steps: [fill(/^Login$/, login), fill(/Password/, password), button(/^Login$/)] },
  { name: 'Home, signed in', facts: [['Logged in as', login]], steps: [link(/^Projects$/, { inMenu: true })] },
  { name: 'Projects', facts: [['Web shop', 'The online tea shop']], steps: [link(/^Web shop$/)] },
  {
    name: 'Project overview',
    facts: [['Manager', 'Redmine Admin'], ['Version 2.0 is live']],
    steps: [fill(/^Search ?:$/, 'invoice', { inMenu: true }), { do: 'press', value: 'Enter' }],
  },
  {
    name: 'Search results',
    facts: [['Results (3)'], ['Support #13', 'Customer cannot download an']],
    steps: [link(/^Bug #11 \(In Progress\): VAT is rounded/)],
  },
  {
    name: 'An issue',
    facts: [
      ['Priority', 'High', 'Assignee', 'Chloe Martin'],
      ['Target version', '2.1'],
      ['a total of 17.97 instead of 17.96'],
      ['A fix is on the branch vat-rounding'],
    ],
    steps: [link(/^Issues$/, { inMenu: true })],
  },
  {
    // The agent checks that nobody has filed the follow-up, so it needs the list to its end.
    name: 'Open issues',
    facts: [['Sitemap lists discontinued teas'], [BUG, 'Chloe Martin'], ['Card is charged twice'], ['1-24/24']],
    steps: [link(/^New issue$/)],
  },
  {
    name: 'New issue',
    facts: [['Tracker', 'Bug']],
    steps: [
      fill(/^Subject/, SUBJECT),
      fill(/^Description$/, DESCRIPTION),
      select(/^Priority/, 'High'),
      select(/^Assignee/, 'Chloe Martin'),
      button(/^Create$/),
    ],
  },
  {
    name: 'The created issue',
    facts: [['#31', 'created'], [SUBJECT], ['Priority', 'High'], ['Assignee', 'Chloe Martin'], [DESCRIPTION]],
    steps: [],
  },
];
