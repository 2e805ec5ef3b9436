// What every view of one project shares.

import { type ComponentChildren, createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { Overview, PageName, Status } from './methods'
import type { Place } from './place'

interface Panel {
  overview: Overview
  status?: Status
  /** A dialog belongs to the panel, so that what was typed outlives the card that opened it. */
  showDialog(dialog: ComponentChildren): void
  place: Place
  /** Opens a note or page in this view. `isAsked` is for a click, as against a key or the view's own choice. */
  choose(item?: string, isAsked?: boolean): void
  showNote(id: string): void
  showPage(name: PageName): void
  announce(text: string): void
}

export const PanelContext = createContext<Panel>(undefined as never)
export const usePanel = () => useContext(PanelContext)
