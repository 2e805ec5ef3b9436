// Filtering the notes, and searching them together with the rules and pages.

import { useKept } from '../core/kept'
import { type Phrase, t } from '../core/language'
import { ANCHOR_STATES, KINDS, SCOPES, STATUSES } from '../core/notes'
import { usePanel } from '../core/panel'
import { NoteBrowser } from '../notes/browser'
import { NoteEditor } from '../notes/editor'
import { Button, Choice, named, SearchBox } from '../parts/controls'
import { Empty } from '../parts/states'
import { SearchMode } from './layers'

const UNFILTERED = { query: '', kind: '', status: 'active', scope: '', anchor_state: '' }

export function Notes() {
  const { overview, showDialog, choose, showNote } = usePanel()
  const [filters, setFilters] = useKept(`notes of ${overview.root}`, UNFILTERED)
  const bind = (name: keyof typeof filters) => ({
    value: filters[name],
    onChange(value: string) {
      setFilters((old) => ({ ...old, [name]: value }))
      choose()
    },
  })
  const filter = (label: Phrase, name: keyof typeof filters, values: readonly Phrase[], any = '') => (
    <Choice<string> label={label} options={[[any, t('any')], ...named(values)]} {...bind(name)} />
  )
  const given = Object.fromEntries(Object.entries(filters).filter(([, value]) => value))
  const empty =
    JSON.stringify(filters) === JSON.stringify(UNFILTERED) ? (
      <Empty
        title="No notes yet"
        hint="Agents save what they learn as they work. You can write a note too, or import AGENTS.md."
      />
    ) : (
      <Empty title="No note matches" hint="Try fewer words, or set a filter to “any”." />
    )
  return (
    <>
      <div class="row">
        <SearchBox label="Search notes" hint="Search notes, rules and pages" {...bind('query')} />
        <SearchMode />
        <Button label="New note" tone="primary" onClick={() => showDialog(<NoteEditor onCreated={showNote} />)} />
      </div>
      <div class="row filters">
        {filter('Kind', 'kind', KINDS)}
        {filter('Status', 'status', STATUSES, 'all')}
        {filter('Scope', 'scope', SCOPES)}
        {filter('Anchor', 'anchor_state', ANCHOR_STATES)}
      </div>
      <NoteBrowser label="Notes" search={{ type: 'note', ...given }} empty={empty} />
    </>
  )
}
