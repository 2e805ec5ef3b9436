// Searching the code and its documents.

import { useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { t } from '../core/language'
import type { FileHit, Place } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Choice, Copyable, SearchBox } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'
import { IndexButton } from './indexing'

export function CodeSearch() {
  const { overview, status } = usePanel()
  const [text, setText] = useKept(`code search of ${overview.root}`, '')
  const [type, setType] = useKept(`code type of ${overview.root}`, 'symbol')
  return (
    <>
      <div class="row filters">
        <SearchBox label="Search code and documents" value={text} onChange={setText} />
        <Choice
          label="In"
          value={type}
          options={[
            ['symbol', t('code')],
            ['doc', t('documents')],
          ]}
          onChange={setType}
        />
      </div>
      {status?.partial && (
        <div class="notice warn">
          <span>{t('The index holds only the files seen so far.')}</span>
          <IndexButton />
        </div>
      )}
      {text ? (
        <Hits text={text} type={type} />
      ) : (
        <Empty
          title="Search as an agent would"
          hint="Type a name, some words or an error. Each citation is checked against the disk."
        />
      )}
    </>
  )
}

function Hits({ text, type }: { text: string; type: string }) {
  const { overview, status } = usePanel()
  const stamp = JSON.stringify([overview.stamp, status?.last_indexed_at, status?.totals])
  const query = useQuery('query_memory', { query: text, type, limit: 30 }, stamp)
  return (
    <Loaded query={query}>
      {({ hits }) =>
        hits.length === 0 ? (
          <Empty title="Nothing found" hint="Try other words, or search the other of code and documents." />
        ) : (
          <ul class="entries">{hits.map((hit, index) => hit.type !== 'note' && <Hit key={index} hit={hit} />)}</ul>
        )
      }
    </Loaded>
  )
}

function citationOf({ path, line, page }: Place) {
  return page ? `${path} page ${page}` : `${path}:${line}`
}

function Hit({ hit }: { hit: FileHit }) {
  const { showNote } = usePanel()
  const link = (label: string, name: string, place: Place) => (
    <div key={citationOf(place)} class="row">
      <Badge>{label}</Badge>
      <span>{name}</span>
      <Copyable text={citationOf(place)} />
    </div>
  )
  return (
    <li class="stack tight">
      <div class="row spread">
        <strong class={hit.type === 'doc' ? undefined : 'code'}>{hit.signature || hit.title}</strong>
        <Copyable text={citationOf(hit)} />
      </div>
      {(hit.doc || hit.summary) && <p>{hit.doc || hit.summary}</p>}
      {hit.docs?.map((doc) => link(t('document'), doc.title, doc))}
      {hit.symbols?.map((symbol) => link(t('code'), symbol.name, symbol))}
      {hit.notes?.map(({ id, title }) => (
        <div key={id} class="row">
          <Badge tone="info">{t('note')}</Badge>
          <button type="button" class="link" onClick={() => showNote(id)}>
            {title}
          </button>
        </div>
      ))}
    </li>
  )
}
