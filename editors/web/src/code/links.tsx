// Citations, and the links that open them in the Code view.

import type { ComponentChildren } from 'preact'
import { usePanel } from '../core/panel'

/** In a PDF, only `page` means anything to a reader. In a Word document, `line` counts paragraphs. */
export type Cited = { path: string; line: number; page?: number | null }

export function citationOf({ path, line, page }: Cited) {
  if (page) return `${path} page ${page}`
  return /\.do[ct][xm]$/i.test(path) ? `${path} paragraph ${line}` : `${path}:${line}`
}

/** `to` is anything that `read_code` takes as its `ref`. */
export function CodeLink({ to, children }: { to: string; children: ComponentChildren }) {
  const { choose } = usePanel()
  return (
    <button type="button" class="link" onClick={(event) => event.detail < 2 && choose(to, true)}>
      {children}
    </button>
  )
}

/** A path, in which each folder and the file is a link. */
export function Trail({ path }: { path: string }) {
  const { overview } = usePanel()
  const parts = path === '.' ? [] : path.split('/')
  return (
    <div class="code">
      <CodeLink to=".">{overview.root.split(/[\\/]/).at(-1)}</CodeLink>
      {parts.map((part, index) => (
        <span key={index}>
          {' / '}
          <CodeLink to={`./${parts.slice(0, index + 1).join('/')}`}>{part}</CodeLink>
        </span>
      ))}
    </div>
  )
}
