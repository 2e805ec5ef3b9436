// The project's pages and the global ones.

import { useState } from 'preact/hooks'
import { type Call, Failure, useQuery } from '../core/backend'
import { t } from '../core/language'
import type { PageName } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Button, Choice, Copyable, chooseByKey, named, TextField } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Empty, Loaded, Problem } from '../parts/states'

const keyOf = (name: PageName) => `${name.scope} ${name.path}`

export function Pages() {
  const { showDialog } = usePanel()
  const own = useQuery('edit_memory_page', { command: 'view', path: '', scope: 'project' })
  const global = useQuery('edit_memory_page', { command: 'view', path: '', scope: 'global' })
  const [chosen, choose] = useState('')
  const names = [
    ...(own.data?.paths ?? []).map((path): PageName => ({ path, scope: 'project' })),
    ...(global.data?.paths ?? []).map((path): PageName => ({ path, scope: 'global' })),
  ]
  const shown = names.find((name) => keyOf(name) === chosen) ?? names[0]
  return (
    <>
      <div class="row spread">
        <small>{t('Top-level pages of the project, and the global MEMORY.md, are shown in every session.')}</small>
        <Button label="New page" tone="primary" onClick={() => showDialog(<NewPage onCreated={choose} />)} />
      </div>
      {!own.failure && <Problem failure={global.failure} />}
      <Loaded query={own}>
        {() =>
          shown ? (
            <div class="split">
              <ul
                class="list"
                aria-label={t('Pages')}
                onKeyDown={(event) => chooseByKey(event, 'ArrowUp', 'ArrowDown')}
              >
                {names.map((name) => (
                  <li key={keyOf(name)}>
                    <button
                      type="button"
                      aria-current={name === shown}
                      tabIndex={name === shown ? 0 : -1}
                      onClick={() => choose(keyOf(name))}
                    >
                      <span class="row spread">
                        <strong>{name.path}</strong>
                        {name.scope === 'global' && <Badge tone="info">{t('global')}</Badge>}
                      </span>
                    </button>
                  </li>
                ))}
              </ul>
              <Page key={keyOf(shown)} name={shown} />
            </div>
          ) : (
            <Empty
              title="No pages yet"
              hint="A page is a Markdown file that you and agents both edit. Start with MEMORY.md."
            />
          )
        }
      </Loaded>
    </>
  )
}

function Page({ name }: { name: PageName }) {
  const { showDialog } = usePanel()
  const query = useQuery('edit_memory_page', { command: 'view', ...name })
  const erase = (call: Call) => call('edit_memory_page', { command: 'delete', ...name })
  const deletion = (
    <FormDialog title="Delete this page?" submit="Delete" isDestructive onSubmit={erase}>
      <blockquote>{name.path}</blockquote>
    </FormDialog>
  )
  return (
    <Loaded query={query}>
      {({ page }) =>
        page && (
          <article class="card stack" aria-label={name.path}>
            <header class="stack tight">
              <h2>{name.path}</h2>
              <Copyable text={page.file} />
            </header>
            <div class="row">
              <Button label="Edit" onClick={() => showDialog(<PageEditor name={name} start={page.text} />)} />
              <Button label="Delete" tone="danger" onClick={() => showDialog(deletion)} />
            </div>
            <pre class="prose">{page.text}</pre>
          </article>
        )
      }
    </Loaded>
  )
}

function PageEditor({ name, start }: { name: PageName; start: string }) {
  const [text, setText] = useState(start)
  const [newer, setNewer] = useState<string>()
  const save = (call: Call) =>
    call('panel/save_page', { ...name, was: newer ?? start, text }).catch(async (error) => {
      if (Failure.of(error).code === 'CONFLICT') {
        setNewer((await call('edit_memory_page', { command: 'view', ...name })).page?.text)
      }
      throw error
    })
  return (
    <FormDialog
      title="Edit the page"
      submit="Save"
      isDirty={text !== start}
      onSubmit={save}
      newer={newer !== undefined && <pre class="prose">{newer}</pre>}
    >
      <code>{name.path}</code>
      <TextField label="Text" rows={16} code value={text} onChange={setText} />
    </FormDialog>
  )
}

function NewPage({ onCreated }: { onCreated(key: string): void }) {
  const [name, setName] = useState<PageName>({ path: '', scope: 'project' })
  const [text, setText] = useState('')
  const create = async (call: Call) => {
    await call('edit_memory_page', { command: 'create', ...name, file_text: text })
    onCreated(keyOf(name))
  }
  return (
    <FormDialog title="New page" submit="Save" isDirty={text + name.path !== ''} onSubmit={create}>
      <div class="columns">
        <TextField
          label="Path"
          code
          required
          hint="Such as MEMORY.md or topics/deploy.md."
          value={name.path}
          onChange={(path) => setName({ ...name, path })}
        />
        <Choice
          label="Scope"
          options={named(['project', 'global'])}
          value={name.scope}
          onChange={(scope) => setName({ ...name, scope })}
        />
      </div>
      <TextField label="Text" rows={12} code value={text} onChange={setText} />
    </FormDialog>
  )
}
