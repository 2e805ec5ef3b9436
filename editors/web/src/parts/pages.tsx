// A list of pages, each with the text that a search matched, if there was one.

import { t } from '../core/language'
import type { PageName } from '../core/methods'
import { Badge, chooseByKey } from './controls'

interface Props {
  pages: (PageName & { excerpt?: string })[]
  chosen?: PageName
  onChoose(name: PageName, isClick: boolean): void
}

export const keyOf = (name: PageName) => `${name.scope} ${name.path}`

/** With a chosen page, Tab passes over it in one step and the arrows move within it. Without, its rows are links. */
export function PageList({ pages, chosen, onChoose }: Props) {
  return (
    <ul
      class={chosen ? 'list' : 'list short'}
      aria-label={t('Pages')}
      onKeyDown={(event) => chosen && chooseByKey(event, 'ArrowUp', 'ArrowDown')}
    >
      {pages.map((page) => (
        <li key={keyOf(page)}>
          <button
            type="button"
            aria-current={page === chosen}
            tabIndex={!chosen || page === chosen ? 0 : -1}
            onClick={(event) => onChoose(page, event.isTrusted)}
          >
            <span class="row spread">
              <strong>{page.path}</strong>
              <span class="badges">
                {!chosen && <Badge>{t('page')}</Badge>}
                {page.scope === 'global' && <Badge tone="info">{t('global')}</Badge>}
              </span>
            </span>
            {page.excerpt && <small>{page.excerpt}</small>}
          </button>
        </li>
      ))}
    </ul>
  )
}
