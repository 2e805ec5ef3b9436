// The notes that wait for the user.

import { useState } from 'preact/hooks'
import { type Phrase, t } from '../core/language'
import type { Queue } from '../core/methods'
import { usePanel } from '../core/panel'
import { NoteCard } from '../notes/card'
import { Button } from '../parts/controls'
import { Empty } from '../parts/states'

const BATCH = 8

export function Review() {
  const { doubtful, undecided } = usePanel().overview
  if (doubtful.total + undecided.total === 0) {
    return (
      <Empty
        title="Nothing to review"
        hint="A note comes here when its code changes, or when it waits for your decision."
      />
    )
  }
  return (
    <>
      <Cards title="Their code has changed ({count})" queue={doubtful} />
      <Cards title="Drafts, proposals and shared rules ({count})" queue={undecided} />
    </>
  )
}

function Cards({ title, queue: { total, first } }: { title: Phrase; queue: Queue }) {
  const [count, setCount] = useState(BATCH)
  if (total === 0) return null
  return (
    <section class="stack">
      <h3>{t(title, { count: total })}</h3>
      {first.slice(0, count).map((id) => (
        <NoteCard key={id} id={id} />
      ))}
      {count < first.length ? (
        <Button label="Show more" onClick={() => setCount(count + BATCH)} />
      ) : (
        total > first.length && <small>{t('And {count} more', { count: total - first.length })}</small>
      )}
    </section>
  )
}
