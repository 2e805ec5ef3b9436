// One project's memory: its header, its tabs, and the view that is chosen.

import { type ComponentChildren, Fragment } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useQuery } from './core/backend'
import { formatCount, type Phrase, t } from './core/language'
import type { PageName } from './core/methods'
import { Boundary } from './core/mount'
import { PanelContext, usePanel } from './core/panel'
import type { Move, Place } from './core/place'
import { Badge, Button, Copyable, chooseByKey } from './parts/controls'
import { keyOf } from './parts/pages'
import { Loaded, Problem } from './parts/states'
import { CodeSearch } from './views/code'
import { Indexing } from './views/indexing'
import { embeddingsOf } from './views/layers'
import { Learned } from './views/learned'
import { Notes } from './views/notes'
import { Pages } from './views/pages'
import { Recalls } from './views/recalls'
import { Review } from './views/review'
import { Rules } from './views/rules'
import { Sessions } from './views/sessions'
import { Settings } from './views/settings'
import { Transfer } from './views/transfer'

const VIEWS = {
  Notes: () => <Notes />,
  'Needs review': () => <Review />,
  Rules: () => <Rules />,
  Pages: () => <Pages />,
  Learned: () => <Learned />,
  Sessions: () => <Sessions />,
  'Recall log': () => <Recalls />,
  Code: () => <CodeSearch />,
  Index: () => <Indexing />,
  'Import and export': () => <Transfer />,
  Settings: () => <Settings />,
} satisfies Partial<Record<Phrase, unknown>>
type Tab = keyof typeof VIEWS

const NEWS_MS = 5000
const NEWS_MS_PER_CHARACTER = 60

interface Props {
  navigation: readonly [Place, Move]
  /** They go in the header: what a host would otherwise provide, such as the choice of theme. */
  extras?: ComponentChildren
}

export function App({ navigation: [place, move], extras }: Props) {
  const query = useQuery('panel/overview', {})
  const status = useQuery('memory_status', { limit: 0 }).data
  const [dialog, showDialog] = useState<ComponentChildren>(null)
  const [news, setNews] = useState<{ text: string }>()
  useEffect(() => {
    const timer = news && setTimeout(() => setNews(undefined), NEWS_MS + news.text.length * NEWS_MS_PER_CHARACTER)
    return () => clearTimeout(timer)
  }, [news])

  const { data: overview, failure } = query
  if (!overview) {
    return (
      <div class="panel stack">
        <Loaded query={query}>{() => null}</Loaded>
      </div>
    )
  }
  const tab = Object.hasOwn(VIEWS, place.tab) ? (place.tab as Tab) : 'Notes'
  const choose = (item?: string, isAsked?: boolean) => move({ tab, item, isAsked }, isAsked)
  const showNote = (id: string) => move({ tab: 'Notes', item: id, isAsked: true }, true)
  const showPage = (name: PageName) => move({ tab: 'Pages', item: keyOf(name), isAsked: true }, true)
  const announce = (text: string) => setNews({ text })
  return (
    <PanelContext.Provider value={{ overview, status, showDialog, place, choose, showNote, showPage, announce }}>
      <div class="panel stack">
        <Header extras={extras} />
        <Tabs chosen={tab} onChoose={(next) => next !== tab && move({ tab: next }, true)} />
        <Problem failure={failure} />
        {Object.entries(overview.problems).map(([path, why]) => (
          <p key={path} class="notice warn">
            {t('The shared note {path} is left out: {why}', { path, why })}
          </p>
        ))}
        <div class="stack" role="tabpanel" aria-label={t(tab)}>
          <Boundary key={tab}>{VIEWS[tab]()}</Boundary>
        </div>
        <Fragment key="dialog">{dialog}</Fragment>
        <div class="news" role="status">
          {news && (
            <div class="row">
              <span>{news.text}</span>
              <Button label="Close" tone="link" onClick={() => setNews(undefined)} />
            </div>
          )}
        </div>
      </div>
    </PanelContext.Provider>
  )
}

function Header({ extras }: { extras?: ComponentChildren }) {
  const { overview, status } = usePanel()
  const counts: [Phrase, number | undefined][] = [
    ['Notes', overview.notes],
    ['Rules', overview.rules],
    ['Files', status?.totals.files],
    ['Embeddings', status && (embeddingsOf(status)?.done ?? 0)],
  ]
  return (
    <header class="masthead">
      <div class="stack tight">
        <h1 title={overview.root}>{overview.root.split(/[\\/]/).at(-1)}</h1>
        <small class="row">
          {t(overview.store ? 'Stored in' : 'Nothing is stored for this project yet.')}
          {overview.store && <Copyable text={overview.store} />}
        </small>
      </div>
      <ul class="counts">
        {counts.map(([label, count]) => (
          <li key={label}>
            <strong>{count === undefined ? '–' : formatCount(count)}</strong> <small>{t(label)}</small>
          </li>
        ))}
      </ul>
      {extras}
    </header>
  )
}

function Tabs({ chosen, onChoose }: { chosen: Tab; onChoose(tab: Tab): void }) {
  const { doubtful, undecided } = usePanel().overview
  const waiting = doubtful.total + undecided.total
  return (
    <div class="tabs" role="tablist" onKeyDown={(event) => chooseByKey(event, 'ArrowLeft', 'ArrowRight')}>
      {(Object.keys(VIEWS) as Tab[]).map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === chosen}
          tabIndex={tab === chosen ? 0 : -1}
          onClick={() => onChoose(tab)}
        >
          {t(tab)} {tab === 'Needs review' && waiting > 0 && <Badge tone="warn">{formatCount(waiting)}</Badge>}
        </button>
      ))}
    </div>
  )
}
