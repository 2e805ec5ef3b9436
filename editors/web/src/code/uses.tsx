// A symbol's callers, what it calls, and the tests that reach it.

import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { formatCount, type Phrase, t } from '../core/language'
import { Badge, Button, Copyable } from '../parts/controls'
import { Loaded } from '../parts/states'
import { type Cited, CodeLink, citationOf } from './links'

const PAGE = 20

export function Uses({ of }: { of: string }) {
  const [limit, setLimit] = useState(PAGE)
  const query = useQuery('read_code', { ref: of, show: ['callers', 'callees', 'tests'], limit })
  const showMore = () => setLimit(limit * 5)
  return (
    <Loaded query={query}>
      {({ callers, callees, tests, totals, sure_callers, complete }) => {
        const callerRows = (areSure: boolean) =>
          callers
            .filter(({ sure }) => sure === areSure)
            .map((site) => (
              <Row key={citationOf(site)} place={site} name={site.symbol}>
                <small class="code">{site.text}</small>
              </Row>
            ))
        const possible = (totals.callers ?? 0) - sure_callers
        return (
          <>
            <Listing title="Callers" total={sure_callers} rows={callerRows(true)} onMore={showMore} />
            {possible > 0 && (
              <Listing title="Possible callers" total={possible} rows={callerRows(false)} onMore={showMore} />
            )}
            {!complete && <small>{t('There may be other callers: not every file has been searched.')}</small>}
            <Listing
              title="Calls"
              total={totals.callees}
              onMore={showMore}
              rows={callees.map((callee) => (
                <Row key={citationOf(callee)} place={callee} name={callee.symbol}>
                  {!callee.sure && <Badge>{t('possible')}</Badge>}
                </Row>
              ))}
            />
            <Listing
              title="Tests"
              total={totals.tests}
              onMore={showMore}
              rows={tests.map((test) => (
                <Row key={citationOf(test)} place={test} name={test.title || test.symbol}>
                  {!test.sure && <Badge>{t(test.is_paired_only ? 'paired by file' : 'possible')}</Badge>}
                  {test.via.length > 0 && <small>{t('through {names}', { names: test.via.join(' → ') })}</small>}
                </Row>
              ))}
            />
          </>
        )
      }}
    </Loaded>
  )
}

export function Listing(props: { title: Phrase; total?: number; rows: ComponentChildren[]; onMore?(): void }) {
  const { title, rows, total = rows.length, onMore } = props
  return (
    <section class="stack tight" aria-label={t(title)}>
      <h3>
        {t(title)} <Badge>{formatCount(total)}</Badge>
      </h3>
      {rows.length > 0 && <ul class="entries places">{rows}</ul>}
      {onMore && rows.length < total && <Button label="Show more" onClick={onMore} />}
    </section>
  )
}

export function Row(props: { place: Cited; name: string | null; depth?: number; children?: ComponentChildren }) {
  const citation = citationOf(props.place)
  return (
    <li class="row spread">
      <span class="row" style={{ paddingLeft: `${(props.depth ?? 0) * 18}px` }}>
        <CodeLink to={citation}>{props.name || props.place.path}</CodeLink>
        {props.children}
      </span>
      <Copyable text={citation} />
    </li>
  )
}
