// Searching the code and its documents, and reading what is found.

import { useState } from 'preact/hooks'
import { type Cited, CodeLink, citationOf } from '../code/links'
import { Reading } from '../code/reading'
import { useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { t } from '../core/language'
import type { Hit as AnyHit } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Button, Choice, Copyable, SearchBox } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'
import { IndexButton } from './indexing'

type SearchType = 'symbol' | 'doc'
type FileHit = Extract<AnyHit, { type: SearchType | 'code' }>

const isFileHit = (hit: AnyHit): hit is FileHit => hit.type === 'symbol' || hit.type === 'doc' || hit.type === 'code'

export function CodeSearch() {
  const { overview, status, place, choose } = usePanel()
  const [text, setText] = useKept(`code search of ${overview.root}`, '')
  const [type, setType] = useKept<SearchType>(`code type of ${overview.root}`, 'symbol')
  const search = (next: string) => {
    setText(next)
    choose()
  }
  return (
    <>
      <div class="row filters">
        <SearchBox label="Search code and documents" value={text} onChange={search} />
        <Choice<SearchType>
          label="In"
          value={type}
          options={[
            ['symbol', t('code')],
            ['doc', t('documents')],
          ]}
          onChange={(next) => {
            setType(next)
            choose()
          }}
        />
        <RefBox />
      </div>
      {status?.partial && (
        <div class="notice warn">
          <span>{t('The index has only the files seen so far.')}</span>
          <IndexButton />
        </div>
      )}
      {place.item ? (
        <>
          {text && <Button label="Back to the results" tone="link" onClick={() => choose(undefined, true)} />}
          <Reading key={place.item} of={place.item} />
        </>
      ) : text ? (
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

/** With nothing typed, it opens the map of the project. */
function RefBox() {
  const { choose } = usePanel()
  const [typed, setTyped] = useState('')
  const open = (event: Event) => {
    event.preventDefault()
    choose(typed.trim() || '.', true)
  }
  return (
    <form class="row ref" onSubmit={open}>
      <input
        type="text"
        autocomplete="off"
        aria-label={t('A name, path:line, file or folder')}
        placeholder={t('A name, path:line, file or folder')}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button type="submit">{t(typed.trim() ? 'Read' : 'Map')}</button>
    </form>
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
          <Empty title="Nothing found" hint="Try other words, or switch between code and documents." />
        ) : (
          <ul class="entries">{hits.map((hit, index) => isFileHit(hit) && <Hit key={index} hit={hit} />)}</ul>
        )
      }
    </Loaded>
  )
}

function Hit({ hit }: { hit: FileHit }) {
  const { showNote } = usePanel()
  const symbol = hit.type === 'symbol' ? hit : undefined
  const section = hit.type === 'doc' ? hit : undefined
  const summary = symbol?.doc || section?.summary
  const link = (label: string, name: string, place: Cited) => (
    <div key={citationOf(place)} class="row">
      <Badge>{label}</Badge>
      <CodeLink to={citationOf(place)}>{name || place.path}</CodeLink>
      <Copyable text={citationOf(place)} />
    </div>
  )
  return (
    <li class="stack tight">
      <div class="row spread">
        <strong class={section ? undefined : 'code'}>
          <CodeLink to={citationOf(hit)}>{symbol?.signature || hit.title}</CodeLink>
        </strong>
        <Copyable text={citationOf(hit)} />
      </div>
      {summary && <p>{summary}</p>}
      {hit.match && hit.match.line !== hit.line && (
        <pre class="source">
          <span data-line={section?.page ? undefined : hit.match.line}>{hit.match.text}</span>
        </pre>
      )}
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
