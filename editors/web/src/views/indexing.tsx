// What is indexed, what was skipped, and the embeddings.

import { type Call, Failure, useAction, useQuery } from '../core/backend'
import { formatCount, formatTime, type Phrase, t } from '../core/language'
import { usePanel } from '../core/panel'
import { Badge, Button, Copyable } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Loaded, Problem } from '../parts/states'
import { embeddingsOf, Layers } from './layers'

export function Indexing() {
  const { showDialog } = usePanel()
  const query = useQuery('memory_status', { limit: 500 })
  const fact = (label: Phrase, value?: string) => (
    <div>
      <dt>{t(label)}</dt>
      <dd>{value}</dd>
    </div>
  )
  return (
    <Loaded query={query}>
      {({ totals, partial, last_indexed_at, index_folder, skipped, layers }) => (
        <>
          <div class="columns wide">
            <section class="card stack">
              <div class="row">
                <h2>{t('Index')}</h2>
                <Badge tone={partial ? 'warn' : 'good'}>{t(partial ? 'incomplete' : 'complete')}</Badge>
              </div>
              <dl>
                {fact('Files', formatCount(totals.files))}
                {fact('Symbols', formatCount(totals.symbols))}
                {fact('Document sections', formatCount(totals.sections))}
                {fact('Last indexed', last_indexed_at ? formatTime(last_indexed_at) : '–')}
              </dl>
              <Copyable text={index_folder} />
              <IndexButton />
            </section>
            <section class="card stack">
              <h2>{t('Optional features')}</h2>
              <Layers layers={layers} />
              <small>{t('They are switched on in the settings file.')}</small>
              <Button
                label="Rebuild embeddings"
                disabled={!embeddingsOf(query.data)}
                onClick={() => showDialog(<Rebuilding />)}
              />
            </section>
          </div>
          <h3>{t('Skipped files ({count})', { count: totals.skipped })}</h3>
          {skipped.length === 0 ? (
            <small>{t('No file was skipped.')}</small>
          ) : (
            <ul class="entries">
              {skipped.map(({ path, reason }) => (
                <li key={path} class="row spread">
                  <Copyable text={path} />
                  <span>{reason}</span>
                </li>
              ))}
              {totals.skipped > skipped.length && (
                <li>{t('And {count} more', { count: totals.skipped - skipped.length })}</li>
              )}
            </ul>
          )}
        </>
      )}
    </Loaded>
  )
}

export function IndexButton() {
  const { announce } = usePanel()
  const action = useAction()
  const index = async (call: Call) => {
    const { indexed } = await call('index_path', { path: '.' })
    announce(t('Files indexed: {count}', { count: indexed }))
  }
  return (
    <>
      <Button label={action.isBusy ? 'Indexing…' : 'Index the whole project'} onClick={() => action.run(index)} />
      <Problem failure={action.failure} />
    </>
  )
}

function Rebuilding() {
  const { announce } = usePanel()
  const rebuild = async (call: Call) => {
    const { embedded, problem } = await call('embeddings/fill', { rebuild: true })
    if (problem) throw new Failure(problem)
    announce(t('Embeddings rebuilt: {count}', { count: embedded }))
  }
  return (
    <FormDialog title="Rebuild embeddings" submit="Rebuild" onSubmit={rebuild}>
      <p>
        {t(
          'Every note, page and document is embedded again. That can take a while, and a paid endpoint charges for it.',
        )}
      </p>
    </FormDialog>
  )
}
