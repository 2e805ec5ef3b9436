// The rules, and the text that the model is given of them.

import { useKept } from '../core/kept'
import { t } from '../core/language'
import type { Search } from '../core/methods'
import { usePanel } from '../core/panel'
import { NoteBrowser } from '../notes/browser'
import { NoteEditor } from '../notes/editor'
import { Button, Choice, named } from '../parts/controls'
import { Empty } from '../parts/states'

type Status = NonNullable<Search['status']>

export function Rules() {
  const { overview, showDialog, choose } = usePanel()
  const [status, setStatus] = useKept<Status>(`rules of ${overview.root}`, 'active')
  const filter = (value: Status) => {
    setStatus(value)
    choose()
  }
  return (
    <>
      <div class="row spread filters">
        <Choice<Status>
          label="Status"
          value={status}
          options={[['all', t('any')], ...named(['active', 'archived'])]}
          onChange={filter}
        />
        <Button
          label="New rule"
          tone="primary"
          onClick={() => showDialog(<NoteEditor isRule onCreated={(id) => choose(id, true)} />)}
        />
      </div>
      <NoteBrowser
        label="Rules"
        search={{ type: 'rule', status }}
        empty={
          <Empty
            title="No rules here"
            hint="A rule says what must, or must never, be done. It goes into every request."
          />
        }
      />
      <section class="stack tight" aria-label={t('What agents are told')}>
        <h3>{t('What agents are told')}</h3>
        {overview.rules_text ? (
          <pre class="prose">{overview.rules_text}</pre>
        ) : (
          <small>{t('Nothing: there is no active rule, or rules are switched off in the settings.')}</small>
        )}
      </section>
    </>
  )
}
