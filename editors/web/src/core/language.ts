// The panel's words. The English is the key, so a phrase without its Chinese does not compile.

import { CHINESE } from './chinese'

export type Phrase = keyof typeof CHINESE

/** The page's language is the only record of it, whether we set that or a host does. */
const isChinese = () => document.documentElement.lang.startsWith('zh')
const locale = () => (isChinese() ? 'zh-CN' : 'en')

export function t(phrase: Phrase, values: Record<string, string | number> = {}) {
  return (isChinese() ? CHINESE[phrase] : phrase).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name] ?? ''
    return typeof value === 'number' ? formatCount(value) : value
  })
}

/** For a word that the sidecar chose, which may be newer than the panel. */
export function translated(word: string) {
  return Object.hasOwn(CHINESE, word) ? t(word as Phrase) : word
}

export function formatCount(count: number) {
  return count.toLocaleString(locale())
}

const timeFormats: Record<string, Intl.DateTimeFormat> = {}

export function formatTime(iso: string) {
  timeFormats[locale()] ??= new Intl.DateTimeFormat(locale(), { dateStyle: 'medium', timeStyle: 'short' })
  const time = new Date(iso)
  // A shared note need not say when it was written.
  return time.getTime() ? timeFormats[locale()]?.format(time) : ''
}
