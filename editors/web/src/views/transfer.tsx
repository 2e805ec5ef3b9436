// Importing an instructions file, and exporting.

import { useRef, useState } from 'preact/hooks'
import { type Call, Failure, useAction } from '../core/backend'
import { t } from '../core/language'
import type { Imported } from '../core/methods'
import { usePanel } from '../core/panel'
import { Button, Check } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Problem } from '../parts/states'

const MAX_IMPORT_BYTES = 2_000_000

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
    if (file.size > MAX_IMPORT_BYTES) throw new Failure(t('The file is over 2 MB. Split it.'))
    const upload = { name: file.name, content: await base64Of(file) }
    const plan = await call('panel/import', { ...upload, dry_run: true })
    const carryOut = async () =>
      announce(`${t('Imported.')} ${tally(await call('panel/import', { ...upload, dry_run: false }))}`)
    showDialog(
      <FormDialog title="Import this file?" submit="Import" onSubmit={carryOut}>
        <code>{file.name}</code>
        <p>{tally(plan)}</p>
        {plan.skipped.map((line) => (
          <p key={line} class="notice warn">
            {t('Skipped: {text}', { text: line })}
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
      <h2>{t('Import an instructions file')}</h2>
      <p>
        {t(
          'Such as AGENTS.md or CLAUDE.md. Items under headings such as “Rules” or “Never” become your rules, and other sections notes. You see the counts first.',
        )}
      </p>
      {/* The browser's own button would speak the browser's language. */}
      <input ref={picker} type="file" hidden onChange={onChange} />
      <Button label="Choose a file…" onClick={() => picker.current?.click()} />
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
          'Notes of every status, rules, pages, tasks, sessions and what was learned. “postil import” restores the JSON; the Markdown is for reading.',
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

function tally({ notes, rules, known }: Imported) {
  return t('New notes: {notes}. New rules: {rules}. Here already: {known}.', { notes, rules, known })
}

/** A browser would take any file for UTF-8, so the sidecar gets the bytes. */
async function base64Of(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer())
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
}
