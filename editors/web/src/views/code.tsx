// Searching the code and its documents.

import { useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { t } from '../core/language'
import type { Hit as AnyHit } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Choice, Copyable, SearchBox } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'
import { IndexButton } from './indexing'

type SearchType = 'symbol' | 'doc'
type FileHit = Extract<AnyHit, { type: SearchType | 'code' }>
/** In a PDF, only `page` means anything to a reader. In a Word document, `line` counts paragraphs. */
type Place = { path: string; line: number; page?: number }

const isFileHit = (hit: AnyHit): hit is FileHit => hit.type === 'symbol' || hit.type === 'doc' || hit.type === 'code'

export function CodeSearch() {
  const { overview, status } = usePanel()
  const [text, setText] = useKept(`code search of ${overview.root}`, '')
  const [type, setType] = useKept<SearchType>(`code type of ${overview.root}`, 'symbol')
  return (
    <>
      <div class="row filters">
        <SearchBox label="Search code and documents" value={text} onChange={setText} />
        <Choice<SearchType>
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

function Hits({ text, type }: { text: string; type: SearchType }) {
  const { overview, status } = usePanel()
  const stamp = JSON.stringify([overview.stamp, status?.last_indexed_at, status?.totals])
  const query = useQuery('query_memory', { query: text, type, limit: 30 }, stamp)
  return (
    <Loaded query={query}>
      {({ hits }) =>
        hits.length === 0 ? (
          <Empty title="Nothing found" hint="Try other words, or search the other of code and documents." />
        ) : (
          <ul class="entries">{hits.map((hit, index) => isFileHit(hit) && <Hit key={index} hit={hit} />)}</ul>
        )
      }
    </Loaded>
  )
}

function citationOf({ path, line, page }: Place) {
  if (page) return `${path} page ${page}`
  return /\.do[ct][xm]$/i.test(path) ? `${path} paragraph ${line}` : `${path}:${line}`
}

function Hit({ hit }: { hit: FileHit }) {
  const { showNote } = usePanel()
  const symbol = hit.type === 'symbol' ? hit : undefined
  const section = hit.type === 'doc' ? hit : undefined
  const summary = symbol?.doc || section?.summary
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
        <strong class={section ? undefined : 'code'}>{symbol?.signature || hit.title}</strong>
        <Copyable text={citationOf(hit)} />
      </div>
      {summary && <p>{summary}</p>}
      {symbol?.docs.map((doc) => link(t('document'), doc.title, doc))}
      {section?.symbols.map((named) => link(t('code'), named.name, named))}
      {symbol?.notes.map(({ id, title }) => (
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
