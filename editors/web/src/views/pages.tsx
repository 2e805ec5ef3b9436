// The project's pages and the global ones.

import { useState } from 'preact/hooks'
import { type Call, Failure, useAction, useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { t } from '../core/language'
import type { PageName } from '../core/methods'
import { usePanel } from '../core/panel'
import { Button, Choice, Copyable, named, SearchBox, TextField } from '../parts/controls'
import { FormDialog, obstructed } from '../parts/dialogs'
import { keyOf, PageList } from '../parts/pages'
import { Split } from '../parts/split'
import { Empty, Loaded, Problem } from '../parts/states'

export function Pages() {
  const { overview, showDialog, place, choose } = usePanel()
  const [query, setQuery] = useKept(`pages of ${overview.root}`, '')
  const own = useQuery('edit_memory_page', { command: 'view', path: '', scope: 'project' })
  const global = useQuery('edit_memory_page', { command: 'view', path: '', scope: 'global' })
  const found = useQuery('panel/search', { query, limit: 1 }, query ? undefined : '').data?.pages ?? []
  const names = [
    ...(own.data?.paths ?? []).map((path): PageName => ({ path, scope: 'project' })),
    ...(global.data?.paths ?? []).map((path): PageName => ({ path, scope: 'global' })),
  ]
  // A page that a link or a save leads to is listed even if the search leaves it out.
  const isLeftOut = (name: PageName) => keyOf(name) === place.item && !found.map(keyOf).includes(place.item)
  const listed = query ? [...names.filter(isLeftOut), ...found] : names
  const shown = listed.find((name) => keyOf(name) === place.item) ?? listed[0]
  const search = (words: string) => {
    setQuery(words)
    choose()
  }
  return (
    <>
      <div class="row">
        <SearchBox label="Search pages" value={query} onChange={search} />
        <Button label="New page" tone="primary" onClick={() => showDialog(<PageEditor />)} />
      </div>
      <small>{t('Top-level pages of the project, and the global MEMORY.md, are shown in every session.')}</small>
      {!own.failure && <Problem failure={global.failure} />}
      <Loaded query={own}>
        {() =>
          shown ? (
            <Split
              list={
                <PageList pages={listed} chosen={shown} onChoose={(name, isClick) => choose(keyOf(name), isClick)} />
              }
            >
              <Page key={keyOf(shown)} name={{ path: shown.path, scope: shown.scope }} />
            </Split>
          ) : query ? (
            <Empty title="No page matches" hint="Try fewer words." />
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
  const { showDialog, showPage } = usePanel()
  const action = useAction()
  const query = useQuery('edit_memory_page', { command: 'view', ...name })
  const addSuffix = async (call: Call) => {
    const path = `${name.path}.md`
    await call('edit_memory_page', { command: 'rename', ...name, new_path: path })
    showPage({ ...name, path })
  }
  return (
    <Loaded query={query}>
      {({ page }) =>
        page && (
          <article class="card stack" aria-label={name.path}>
            <header class="stack tight">
              <h2>{name.path}</h2>
              <Copyable text={page.file} />
            </header>
            {!/\.md$/i.test(name.path) && (
              <p class="notice warn">
                {t('Its name does not end in .md, so agents are not shown it.')}
                <Button label="Add .md" tone="link" onClick={() => action.run(addSuffix)} />
              </p>
            )}
            <Problem failure={action.failure} />
            <div class="row">
              <Button label="Edit" onClick={() => showDialog(<PageEditor page={{ ...name, text: page.text }} />)} />
              <Button
                label="Delete"
                tone="danger"
                onClick={() => showDialog(<Deletion name={name} start={page.text} />)}
              />
            </div>
            <pre class="prose">{page.text}</pre>
          </article>
        )
      }
    </Loaded>
  )
}

/** The page's text as it is now, or null if it is gone. It rethrows any refusal that is not about that. */
async function rereadAfter(error: unknown, call: Call, name: PageName) {
  if (!['CONFLICT', 'NOT_FOUND'].includes(Failure.of(error).code)) throw error
  const viewing = call('edit_memory_page', { command: 'view', ...name })
  return viewing.then(
    ({ page }) => page?.text ?? null,
    (other) => (Failure.of(other).code === 'NOT_FOUND' ? null : Promise.reject(other)),
  )
}

function Deletion({ name, start }: { name: PageName; start: string }) {
  const [newer, setNewer] = useState<string>()
  const was = newer ?? start
  const erase = (call: Call) =>
    call('panel/save_page', { ...name, was, text: null }).catch(async (error) => {
      const now = await rereadAfter(error, call, name)
      if (now === null || now === was) throw error
      setNewer(now)
      throw obstructed()
    })
  const obstacle = {
    notice: <strong>{t('It has just changed, so it was not deleted. Its new text is above.')}</strong>,
    ways: [['Delete it anyway', erase] as const],
  }
  return (
    <FormDialog
      title="Delete this page?"
      submit="Delete"
      isDestructive
      onSubmit={erase}
      obstacle={newer !== undefined && obstacle}
    >
      <code>{name.path}</code>
      <pre class="prose">{was}</pre>
    </FormDialog>
  )
}

/** Without a page it makes a new one, as it also does once the page has been deleted or renamed. */
function PageEditor({ page }: { page?: PageName & { text: string } }) {
  const { showPage, announce } = usePanel()
  const { text: start, ...first } = page ?? { path: '', scope: 'project', text: '' }
  const [name, setName] = useState<PageName>(first)
  const [text, setText] = useState(start)
  /** The page's text when a save was refused, or null if it was gone. */
  const [newer, setNewer] = useState<string | null>()
  const isNew = !page || newer === null
  // The reply's first sentence ends with the path. Any others are warnings.
  const warnOf = (reply: { text: string }, path: string) => {
    const warnings = reply.text.slice(reply.text.indexOf(` ${path}.`) + path.length + 2)
    if (warnings) announce(t('Saved.') + warnings)
  }
  const create = async (call: Call) => {
    const typed = name.path.trim()
    const path = /\.[a-z]\w*$|\/$/i.test(typed) ? typed : `${typed}.md`
    warnOf(await call('edit_memory_page', { command: 'create', scope: name.scope, path, file_text: text }), path)
    showPage({ ...name, path })
  }
  const rewrite = (call: Call) =>
    call('panel/save_page', { ...first, was: newer ?? start, text }).then(
      (reply) => warnOf(reply, first.path),
      async (error) => {
        setNewer(await rereadAfter(error, call, first))
        throw obstructed()
      },
    )
  const gone = {
    notice: (
      <strong>
        {t(
          'It was renamed or deleted while you were editing. Your text is still here, and can be saved as a new page.',
        )}
      </strong>
    ),
    ways: [['Save as a new page', create] as const],
  }
  const changed = {
    notice: (
      <>
        <strong>{t('It changed while you were editing, so your edit was not saved. It now reads:')}</strong>
        <pre class="prose scrolls">{newer}</pre>
      </>
    ),
    ways: [['Overwrite with mine', rewrite] as const],
  }
  return (
    <FormDialog
      title={page ? 'Edit the page' : 'New page'}
      submit="Save"
      isDirty={text !== start || name.path !== first.path}
      onSubmit={page ? rewrite : create}
      obstacle={newer !== undefined && (newer === null ? gone : changed)}
    >
      {isNew ? (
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
      ) : (
        <code>{name.path}</code>
      )}
      <TextField key="text" label="Text" rows={page ? 16 : 12} code value={text} onChange={setText} />
    </FormDialog>
  )
}
