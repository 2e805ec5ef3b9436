// The state of the optional layers.

import { type Phrase, t } from '../core/language'
import type { Layer, Status } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, type Tone } from '../parts/controls'

const NAMES: Record<Layer['name'], Phrase> = {
  embeddings: 'Embeddings',
  typescript: 'TypeScript types',
  expansion: 'Query expansion',
  reflection: 'Reflection',
}
const TONES: Record<Layer['state'], Tone | undefined> = {
  off: undefined,
  ready: 'good',
  working: 'info',
  failed: 'bad',
}

export function embeddingsOf(status?: Status) {
  return status?.layers.find((layer) => layer.name === 'embeddings' && layer.state !== 'off')
}

export function SearchMode() {
  const embeddings = embeddingsOf(usePanel().status)
  const hasMeaning = embeddings && embeddings.state !== 'failed' && embeddings.done > 0
  return (
    <Badge tone={hasMeaning ? 'info' : undefined}>{t(hasMeaning ? 'by words and meaning' : 'by words only')}</Badge>
  )
}

export function Layers({ layers }: { layers: Layer[] }) {
  return (
    <dl>
      {layers.map(({ name, state, using, done, left, problem }) => (
        <div key={name}>
          <dt>{t(NAMES[name])}</dt>
          <dd class="row">
            <Badge tone={TONES[state]}>{t(state)}</Badge>
            {using && <code>{using}</code>}
            {done + left > 0 && <small>{t('{done} done, {left} left', { done, left })}</small>}
          </dd>
          {problem && <dd>{problem}</dd>}
        </div>
      ))}
    </dl>
  )
}
