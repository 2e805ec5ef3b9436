// The latest sessions.

import { useQuery } from '../core/backend'
import { formatTime, t } from '../core/language'
import { usePanel } from '../core/panel'
import { Badge } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'

export function Sessions() {
  const { tasks } = usePanel().overview
  const query = useQuery('session/list', { limit: 50 })
  return (
    <Loaded query={query}>
      {({ sessions }) =>
        sessions.length === 0 ? (
          <Empty
            title="No agent has worked here yet"
            hint="“postil setup” connects an agent. Its sessions then appear here."
          />
        ) : (
          <ul class="entries">
            {sessions.map(({ id, started_at, ended_at, summary, task, reads, writes }) => (
              <li key={id} class="stack tight">
                <div class="row">
                  <strong>{formatTime(started_at)}</strong>
                  {!ended_at && <Badge tone="good">{t('running')}</Badge>}
                  {task && tasks[task] && <Badge>{t('Task: {title}', { title: tasks[task] })}</Badge>}
                </div>
                {summary ? <p class="prose">{summary}</p> : <small>{t('No summary.')}</small>}
                <small class="row">
                  <span>{t('Reads: {count}', { count: reads })}</span>
                  <span>{t('Writes: {count}', { count: writes })}</span>
                  <code>{id}</code>
                </small>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  )
}
