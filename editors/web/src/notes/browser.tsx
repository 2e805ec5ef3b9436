// A page of notes or rules, beside the one that is chosen.

import type { ComponentChildren } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { type Phrase, t } from '../core/language'
import type { Params } from '../core/methods'
import { usePanel } from '../core/panel'
import { Button } from '../parts/controls'
import { PageList } from '../parts/pages'
import { Split } from '../parts/split'
import { Loaded } from '../parts/states'
import { NoteCard } from './card'
import { NoteList } from './summary'

const PAGE = 50

interface Props {
  label: Phrase
  search: Params<'panel/search'>
  empty: ComponentChildren
}

/** The chosen note stays open when a change takes it out of the list, so that the change can be undone. */
export function NoteBrowser({ label, search, empty }: Props) {
  const { overview, place, choose, showPage } = usePanel()
  const chosen = place.item
  const asked = JSON.stringify(search)
  const [paging, setPaging] = useState({ asked, offset: 0 })
  const offset = paging.asked === asked ? paging.offset : 0
  useEffect(() => setPaging({ asked, offset: 0 }), [asked])
  // One more than a page tells whether a search, which has no total, goes on.
  const query = useQuery('panel/search', { ...search, offset, limit: PAGE + 1 }, overview.stamp)
  const found = query.data?.hits ?? []
  const pages = query.data?.pages ?? []
  const notes = found.slice(0, PAGE)
  const first = notes[0]?.id
  // Only a new answer fills an empty choice, since the last one may list a note that has just been deleted.
  // A page that has been emptied gives way to the one before.
  useEffect(() => {
    if (!chosen && first) choose(first)
    if (!first && offset > 0) setPaging({ asked, offset: offset - PAGE })
  }, [query.data])

  const range = { first: offset + 1, last: offset + notes.length, total: query.data?.total ?? 0 }
  return (
    <Loaded query={query}>
      {() =>
        notes.length === 0 && pages.length === 0 && offset === 0 && !chosen ? (
          empty
        ) : (
          <Split
            list={
              <>
                {pages.length > 0 && <PageList pages={pages} onChoose={showPage} />}
                {notes.length ? (
                  <NoteList
                    key={`${asked} ${offset}`}
                    label={t(label)}
                    notes={notes}
                    chosen={chosen}
                    onChoose={choose}
                  />
                ) : (
                  pages.length === 0 && empty
                )}
                {(offset > 0 || found.length > PAGE) && (
                  <div class="row spread">
                    <Button
                      label="Previous"
                      repeats
                      disabled={offset === 0}
                      onClick={() => setPaging({ asked, offset: offset - PAGE })}
                    />
                    {notes.length > 0 && (
                      <small>{t(range.total ? '{first}–{last} of {total}' : '{first}–{last}', range)}</small>
                    )}
                    <Button
                      label="Next"
                      repeats
                      disabled={found.length <= PAGE}
                      onClick={() => setPaging({ asked, offset: offset + PAGE })}
                    />
                  </div>
                )}
              </>
            }
          >
            {chosen && <NoteCard key={chosen} id={chosen} onDeleted={() => choose()} />}
          </Split>
        )
      }
    </Loaded>
  )
}
