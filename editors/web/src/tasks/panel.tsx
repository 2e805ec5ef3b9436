// The floating task panel. It is hidden until the session asks for it, and a reload hides it again.

import { useEffect, useRef, useState } from 'preact/hooks'
import { Backend, caller, repeat, type Transport, useQuery } from '../core/backend'
import { type Phrase, t } from '../core/language'
import { Boundary } from '../core/mount'
import { Empty, Loaded, Problem } from '../parts/states'
import { progressOf, TaskCard } from './card'
import { useDragging } from './dragging'
import { look, tooltip, tooltips } from './looks'

const SUMMONS_PAUSE_MS = 700

interface Props {
  session?: string
  transportOf(session?: string): Transport
}

export function TaskPanel({ session, transportOf }: Props) {
  const [shape, setShape] = useState<'hidden' | 'open' | 'folded'>('hidden')
  const { element, handle, style, hasMoved } = useDragging()
  // What had been asked for when we last looked, so that neither a reload nor a change of session opens it.
  const seen = useRef(Number.POSITIVE_INFINITY)
  useEffect(() => {
    const call = caller(transportOf(session))
    return repeat(async (isStopped) => {
      const summons = await call('summons', {}).catch(() => undefined)
      if (!summons || isStopped()) return true
      if (summons.last > seen.current) setShape('open')
      seen.current = summons.all
      return true
    }, SUMMONS_PAUSE_MS)
  }, [session, transportOf])

  if (shape === 'hidden' || !session) return null
  const isFolded = shape === 'folded'
  const nextLook = look.choices[(look.choices.indexOf(look.get()) + 1) % look.choices.length] ?? 'native'
  const hasTooltips = tooltips.get() === 'on'
  const tool = (label: Phrase, sign: string, onClick: () => void, isPressed?: boolean) => (
    <button
      type="button"
      class="tool"
      aria-label={t(label)}
      title={tooltip(label)}
      aria-pressed={isPressed}
      onClick={onClick}
    >
      {sign}
    </button>
  )
  return (
    <aside ref={element} class={`tasks ${shape}`} data-look={look.get()} style={style} aria-label={t('Tasks')}>
      <Backend key={session} transport={transportOf(session)}>
        <header>
          <button
            type="button"
            class="handle"
            title={tooltip(isFolded ? 'Click to unfold, or drag' : 'Drag, or use the arrow keys')}
            onClick={() => hasMoved.current || setShape('open')}
            {...handle}
          >
            {isFolded ? (
              <Boundary>
                <Gist />
              </Boundary>
            ) : (
              t('Tasks')
            )}
          </button>
          {!isFolded && (
            <>
              <button type="button" class="tool" title={tooltip('Change the look')} onClick={() => look.set(nextLook)}>
                {t(look.get())}
              </button>
              {tool('Tooltips', '?', () => tooltips.set(hasTooltips ? 'off' : 'on'), hasTooltips)}
            </>
          )}
          {isFolded ? tool('Unfold', '+', () => setShape('open')) : tool('Fold', '–', () => setShape('folded'))}
          {tool('Close', '×', () => setShape('hidden'))}
        </header>
        {/* Folding keeps what is being typed. */}
        <div class="stack tight scrolls" hidden={isFolded}>
          <Boundary>
            <Board />
          </Boundary>
        </div>
      </Backend>
    </aside>
  )
}

function Gist() {
  const board = useQuery('panel/tasks', {}).data
  const task = board?.tasks.find(({ id }) => id === board.bound)
  return <>{task ? `${progressOf(task)} ${task.title}` : t('Tasks')}</>
}

function Board() {
  const query = useQuery('panel/tasks', {})
  // No failure takes the cards down, since one may hold what is being typed.
  return (
    <Loaded query={query.data ? { data: query.data } : query}>
      {({ tasks, bound, more }) => (
        <>
          <Problem failure={query.failure} />
          {tasks.length === 0 && (
            <Empty title="No tasks yet" hint="An agent’s todo list becomes a task. “/task new TITLE” starts one too." />
          )}
          {tasks.map((task) => (
            <TaskCard key={task.id} task={task} isBound={task.id === bound} />
          ))}
          {more > 0 && <small>{t('And {count} more', { count: more })}</small>}
        </>
      )}
    </Loaded>
  )
}
