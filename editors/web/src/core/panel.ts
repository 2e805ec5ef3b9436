// What every view of one project shares.

import { type ComponentChildren, createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { Overview, Status } from './methods'

interface Panel {
  overview: Overview
  status?: Status
  /** A dialog belongs to the panel, so that what was typed outlives the card that opened it. */
  showDialog(dialog: ComponentChildren): void
  showNote(id: string): void
  announce(text: string): void
}

export const PanelContext = createContext<Panel>(undefined as never)
export const usePanel = () => useContext(PanelContext)
