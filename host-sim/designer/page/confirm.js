// Asks before an action that changes something for good. Escape and the first button both say no.

import { button, el } from './dom.js';

export function confirmAction(title, paragraphs, verb) {
  const dialog = el('dialog', { 'aria-labelledby': 'confirm-title', 'aria-describedby': 'confirm-text' },
    el('h2', { id: 'confirm-title' }, title),
    el('div', { id: 'confirm-text' }, paragraphs.filter(Boolean).map((paragraph) => el('p', {}, paragraph))),
    el('div', { class: 'actions' },
      button('confirm-no', 'Cancel', () => dialog.close()),
      button('confirm-yes', verb, () => dialog.close('yes'), 'danger')));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    });
  });
}
