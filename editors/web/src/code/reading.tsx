// What `read_code` gives for one ref: a symbol, some lines, a file's outline, a folder's map or candidates.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { t } from '../core/language'
import type { Result } from '../core/methods'
import { usePanel } from '../core/panel'
import { forPeople } from '../core/wording'
import { STATE_TONES } from '../notes/summary'
import { Badge, Button, Copyable } from '../parts/controls'
import { Loaded } from '../parts/states'
import { History } from './history'
import { CodeLink, citationOf, Trail } from './links'
import { FolderMap } from './map'
import { Listing, Row, Uses } from './uses'

type Answer = Result<'read_code'>

const PAGE = 100
/** Remarks that tell an agent what to ask for. The view has a button for each. */
const TOOL_ADVICE = /show=|index_path/

export function Reading({ of }: { of: string }) {
  const [limit, setLimit] = useState(PAGE)
  const [wantsSource, setWantsSource] = useState(false)
  const query = useQuery('read_code', { ref: of, show: wantsSource ? ['source', 'outline'] : [], limit })
  if (query.failure?.code === 'NOT_FOUND') return <p class="notice warn">{forPeople(query.failure.message)}</p>
  const showMore = () => setLimit(limit * 5)
  return (
    <Loaded query={query}>
      {(answer) => {
        const { found, path, definition, outline, next_ref } = answer
        return (
          <article class="stack" aria-label={of}>
            {path && <Trail path={path} />}
            {definition && (
              <div class="row spread">
                <h2 class="code">
                  {found === 'symbol' ? (
                    definition.symbol
                  ) : (
                    <CodeLink to={citationOf(definition)}>{definition.symbol}</CodeLink>
                  )}
                </h2>
                <Copyable text={citationOf(definition)} />
              </div>
            )}
            {found === 'folder' && <FolderMap folder={path ?? '.'} text={answer.text} />}
            {answer.source && <Source answer={answer} />}
            {next_ref && <CodeLink to={next_ref}>{t('Go on')}</CodeLink>}
            {outline.length > 0 && !wantsSource && (
              <Button label="Show the source" onClick={() => setWantsSource(true)} />
            )}
            {answer.remarks
              .filter((remark) => found !== 'folder' && !TOOL_ADVICE.test(remark))
              .map((remark) => (
                <small key={remark}>{forPeople(remark)}</small>
              ))}
            <Attached answer={answer} />
            <Outline answer={answer} onMore={showMore} />
            <Candidates answer={answer} onMore={showMore} />
            {found === 'symbol' && <Uses of={of} />}
            {path && <History of={of} />}
          </article>
        )
      }}
    </Loaded>
  )
}

/** The numbers are drawn by the style sheet, so that a copy of the source does not take them along. */
function Source({ answer }: { answer: Answer }) {
  const numbers = answer.source_ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  )
  return (
    <pre class="source">
      {answer.source.split('\n').map((line, index) => (
        <span key={index} data-line={numbers[index]}>
          {`${line}\n`}
        </span>
      ))}
    </pre>
  )
}

function Attached({ answer: { notes, docs } }: { answer: Answer }) {
  const { showNote } = usePanel()
  const noteRows = notes.map(({ id, title, state, body }) => (
    <li key={id} class="stack tight">
      <div class="row">
        <button type="button" class="link" onClick={() => showNote(id)}>
          {title}
        </button>
        <Badge tone={STATE_TONES[state]}>{t(state)}</Badge>
      </div>
      {body && <p>{body}</p>}
    </li>
  ))
  const docRows = docs.map((doc) => <Row key={citationOf(doc)} place={doc} name={doc.title} />)
  return (
    <>
      {notes.length > 0 && <Listing title="Notes" rows={noteRows} />}
      {docs.length > 0 && <Listing title="Documents" rows={docRows} />}
    </>
  )
}

function Outline({ answer: { path, outline, totals }, onMore }: { answer: Answer; onMore(): void }) {
  if (!path || outline.length === 0) return null
  const rows = outline.map((entry, index) => (
    <Row key={index} place={{ ...entry, path }} name={entry.name} depth={entry.depth}>
      <small class="code">{entry.signature}</small>
    </Row>
  ))
  return <Listing title="Outline" total={totals.outline} rows={rows} onMore={onMore} />
}

function Candidates({ answer: { found, candidates, totals }, onMore }: { answer: Answer; onMore(): void }) {
  if (candidates.length === 0) return null
  const rows = candidates.map((candidate, index) => (
    <Row key={index} place={candidate} name={candidate.symbol}>
      <small class="code">{candidate.signature}</small>
    </Row>
  ))
  const title = found === 'several' ? 'Which one?' : found === 'nothing' ? 'Similar names' : 'Others of this name'
  return <Listing title={title} total={totals.candidates} rows={rows} onMore={onMore} />
}
