// `$TOKEN` is easily typed for `TOKEN`, so a word from the user may be a value. None is shown.
'use strict';

const { isAbsolute } = require('node:path');
const addon = require('../../npm/loader.js');
const { unhidden } = require('../lib/options.js');

/** A shorter value, such as `vim` or `true`, is as likely to be a word of its own. */
const MIN_VALUE = 6;

/** @param {string} word */
function could_be_value(word) {
  if (addon.could_be_value(word)) return true;
  if (word.length < MIN_VALUE || isAbsolute(word)) return false;
  const values = Object.values(unhidden(process.env));
  return values.some((value) => value === word || value?.split(/[,=]/).includes(word));
}

/**
 * A message, without those of the words that could be values.
 * @param {string} message
 * @param {string[]} words
 */
function conceal(message, words) {
  // A value may stand in `--flag=text`, in `NAME=text` or in a list, or hold `=` or `,` itself.
  const texts = words.map((word) => word.replace(/^-+/, ''));
  for (const text of [...texts, ...texts.flatMap((text) => text.split(/[,=]/))]) {
    if (text.length > 1 && could_be_value(text))
      message = message.replaceAll(text, '(not shown, as it could be a value)');
  }
  return message;
}

module.exports = { conceal, could_be_value };
