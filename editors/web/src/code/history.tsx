// The commits that shaped a symbol, a file or a folder, and the files that usually change with it.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { formatTime, t } from '../core/language'
import { Badge, Button, Copyable } from '../parts/controls'
import { Loaded } from '../parts/states'
import { CodeLink } from './links'
import { Listing } from './uses'

const PAGE = 20
const ID_LENGTH = 9

/** It waits for a click, since git may take seconds to follow old lines. */
export function History({ of }: { of: string }) {
  const [isWanted, setWanted] = useState(false)
  return isWanted ? <Commits of={of} /> : <Button label="Show the commits" onClick={() => setWanted(true)} />
}

function Commits({ of }: { of: string }) {
  const [limit, setLimit] = useState(PAGE)
  const query = useQuery('read_code', { ref: of, show: ['history'], limit })
  return (
    <Loaded query={query}>
      {({ commits, changes_with, totals, remarks }) => {
        const commitRows = commits.map(({ id, subject, date, body, reverts, reverted_by }) => (
          <li key={id} class="stack tight">
            <div class="row spread">
              <span class="row">
                <strong>{subject}</strong>
                {reverts && <Badge>{t('reverts {id}', { id: reverts.slice(0, ID_LENGTH) })}</Badge>}
                {reverted_by && (
                  <Badge tone="warn">{t('reverted by {id}', { id: reverted_by.slice(0, ID_LENGTH) })}</Badge>
                )}
                <small>{formatTime(date)}</small>
              </span>
              <Copyable text={id.slice(0, ID_LENGTH)} />
            </div>
            {body && <p>{body}</p>}
          </li>
        ))
        const fileRows = changes_with.map(({ path, together, out_of }) => (
          <li key={path} class="row">
            <CodeLink to={path}>{path}</CodeLink>
            <small>{t('in {together} of {count} commits', { together, count: out_of })}</small>
          </li>
        ))
        return (
          <>
            {fileRows.length > 0 && <Listing title="Usually changed with it" rows={fileRows} />}
            <Listing title="Commits" total={totals.commits} rows={commitRows} onMore={() => setLimit(limit * 5)} />
            {remarks.map((remark) => (
              <small key={remark}>{remark}</small>
            ))}
          </>
        )
      }}
    </Loaded>
  )
}
