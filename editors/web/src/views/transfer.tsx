// Importing an instructions file, restoring an export, undoing either, and exporting.

import { useRef, useState } from 'preact/hooks'
import { type Call, Failure, useAction } from '../core/backend'
import { t, translated } from '../core/language'
import type { Imported } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Button, Check } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Problem } from '../parts/states'

const MAX_IMPORT_BYTES = 2_900_000

export function Transfer() {
  return (
    <div class="columns wide">
      <Importing />
      <Exporting />
    </div>
  )
}

function Importing() {
  const { showDialog, announce } = usePanel()
  const action = useAction()
  const picker = useRef<HTMLInputElement>(null)
  const preview = async (call: Call, file: File) => {
    if (file.size > MAX_IMPORT_BYTES)
      throw new Failure(
        t('The file is over 2.9 MB, which is more than a browser may send. “postil import FILE” takes it.'),
      )
    const upload = { name: file.name, content: await base64Of(file) }
    const plan = await call('panel/import', { ...upload, dry_run: true })
    const carryOut = async () =>
      announce(`${t('Imported.')} ${tally(await call('panel/import', { ...upload, dry_run: false }))}`)
    showDialog(
      <FormDialog title="Import this file?" submit="Import" onSubmit={carryOut}>
        <code>{file.name}</code>
        <p>{tally(plan)}</p>
        {plan.new_rules.length > 0 && (
          <>
            <small>{t('These rules will go into every request:')}</small>
            <ul class="entries" aria-label={t('Rules')}>
              {plan.new_rules.map(({ rule, text, place }, index) => (
                <li key={index} class="stack tight">
                  <span class="row">
                    <Badge tone={rule === 'must' ? 'good' : 'bad'}>{t(rule)}</Badge>
                    <small>{place}</small>
                  </span>
                  <p class="prose">{text}</p>
                </li>
              ))}
            </ul>
          </>
        )}
        {plan.skipped.map((line) => (
          <p key={line} class="notice warn">
            {t('Skipped: {text}', { text: line })}
          </p>
        ))}
      </FormDialog>,
    )
  }
  const askToUndo = async (call: Call) => {
    const { id, sources, removed, kept } = await call('panel/undo_import', { dry_run: true }).catch((error) => {
      throw Failure.of(error).code === 'NOT_FOUND' ? new Failure(t('There is no import to undo.')) : error
    })
    const undo = async () => {
      const done = await call('panel/undo_import', { id })
      announce(t('Undone. Removed: {list}.', { list: listCounts(done.removed) }))
    }
    showDialog(
      <FormDialog title="Undo this import?" submit="Undo the import" isDestructive onSubmit={undo}>
        <code>{sources.join(', ')}</code>
        <p>{t('To be removed: {list}.', { list: listCounts(removed) })}</p>
        {kept.map((item) => (
          <p key={item} class="notice">
            {t('Kept, since it has changed: {item}', { item })}
          </p>
        ))}
      </FormDialog>,
    )
  }
  const onChange = async ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0]
    if (file) await action.run((call) => preview(call, file))
    input.value = '' // So that the same file can be chosen again.
  }
  return (
    <section class="card stack">
      <h2>{t('Import or restore')}</h2>
      <p>
        {t(
          'An instructions file such as AGENTS.md or CLAUDE.md, or a JSON export. You see each rule before it is imported.',
        )}
      </p>
      {/* The browser's own button would speak the browser's language. */}
      <input ref={picker} type="file" hidden onChange={onChange} />
      <div class="row">
        <Button label="Choose a file…" onClick={() => picker.current?.click()} />
        <Button label="Undo the last import" onClick={() => action.run(askToUndo)} />
      </div>
      <Problem failure={action.failure} />
    </section>
  )
}

function Exporting() {
  const { root } = usePanel().overview
  const action = useAction()
  const [withGlobal, setWithGlobal] = useState(false)
  const download = (format: 'json' | 'markdown', suffix: string) =>
    action.run(async (call) => {
      const { text } = await call('panel/export', { format, with_global: withGlobal })
      const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
      const download = `${root.split(/[\\/]/).at(-1)}-memory.${suffix}`
      Object.assign(document.createElement('a'), { href, download }).click()
      setTimeout(() => URL.revokeObjectURL(href), 60_000)
    })
  return (
    <section class="card stack">
      <h2>{t('Export')}</h2>
      <p>
        {t(
          'Notes of every status, rules, pages, tasks, sessions and what was learned. The JSON can be restored; the Markdown is for reading.',
        )}
      </p>
      <Check label="With global notes and pages" value={withGlobal} onChange={setWithGlobal} />
      <div class="row">
        <Button label="Export JSON" onClick={() => download('json', 'json')} />
        <Button label="Export Markdown" onClick={() => download('markdown', 'md')} />
      </div>
      <Problem failure={action.failure} />
    </section>
  )
}

function tally({ notes, rules, known, others }: Imported) {
  const counts = t('New notes: {notes}. New rules: {rules}. Here already: {known}.', { notes, rules, known })
  return Object.keys(others).length ? `${counts} ${t('Also new: {list}.', { list: listCounts(others) })}` : counts
}

function listCounts(counts: Record<string, number>) {
  return (
    Object.entries(counts)
      .map(([noun, count]) => `${translated(noun)} × ${count}`)
      .join(', ') || '0'
  )
}

/** A browser would take any file for UTF-8, so the sidecar gets the bytes. */
async function base64Of(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer())
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
}
