// The task panel's preferences.

import { type Phrase, t } from '../core/language'
import { preference } from '../core/preferences'

export const look = preference('look', ['native', 'glass', 'brutalist', 'terminal'])
export const tooltips = preference('tooltips', ['on', 'off'])

export function tooltip(phrase: Phrase) {
  return tooltips.get() === 'on' ? t(phrase) : undefined
}
