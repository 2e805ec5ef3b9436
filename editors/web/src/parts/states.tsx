// Waiting, emptiness and failure.

import type { ComponentChildren } from 'preact'
import type { Failure, Query } from '../core/backend'
import { type Phrase, t } from '../core/language'
import { forPeople } from '../core/wording'

const HEADLINES: Record<string, Phrase> = {
  UNREACHABLE: 'Postil does not answer. If it has stopped, start it and open the address that it prints.',
  UNAVAILABLE: 'Postil does not answer. This page keeps trying.',
  UNAUTHORIZED: 'This page needs the address that “postil panel” printed, with its token.',
  CONFLICT: 'Nothing was changed.',
  SECRET: 'That looks like a credential, so it was not saved.',
  NOT_FOUND: 'It is no longer there.',
  BAD_SETTINGS: 'The settings file has an error.',
}
const OUTAGES = ['UNREACHABLE', 'UNAVAILABLE', 'UNAUTHORIZED']

export function Problem({ failure }: { failure?: Failure }) {
  if (!failure) return null
  return (
    <div class="notice bad" role="alert">
      <strong>{t(HEADLINES[failure.code] ?? 'That did not work.')}</strong>
      {failure.code !== 'UNAUTHORIZED' && <span>{forPeople(failure.message)}</span>}
    </div>
  )
}

/** During an outage the last answer stays, and the panel's own notice says why. */
export function Loaded<T>({ query, children }: { query: Query<T>; children(data: T): ComponentChildren }) {
  const { data, failure } = query
  if (failure && !(data && OUTAGES.includes(failure.code))) return <Problem failure={failure} />
  return data ? children(data) : <p class="empty waiting">{t('Loading…')}</p>
}

export function Empty({ title, hint }: { title: Phrase; hint: Phrase }) {
  return (
    <div class="empty">
      <strong>{t(title)}</strong>
      <p>{t(hint)}</p>
    </div>
  )
}
