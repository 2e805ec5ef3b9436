// The settings that may be changed from a browser. They hold for every project.

import type { ComponentChildren } from 'preact'
import { useId, useState } from 'preact/hooks'
import { type Call, useAction, useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { type Phrase, t } from '../core/language'
import type { Result, SettingValue } from '../core/methods'
import { Button, Check, Choice, Copyable, named } from '../parts/controls'
import { Loaded, Problem } from '../parts/states'
import { Layers } from './layers'

const SWITCHES: [string, Phrase][] = [
  ['prompt.rules', 'Rules, in every request'],
  ['prompt.briefing', 'A briefing, when a session starts'],
  ['prompt.pages', 'Top-level pages'],
  ['prompt.task_card', 'The task, when it changes'],
  ['prompt.recall', 'Notes relevant to the current step'],
  ['prompt.margin', 'Titles of the notes on a file just read'],
  ['prompt.hold', 'Stop a tool call once to show a note that it triggers'],
]
const WEIGHTS: [string, Phrase][] = [
  ['notes.match_weight', 'Match'],
  ['notes.recency_weight', 'Recency'],
  ['notes.reads_weight', 'Reads'],
  ['embeddings.weight', 'Weight of meaning'],
  ['embeddings.floor', 'Minimum similarity'],
]

export function Settings({ hasProject = true }: { hasProject?: boolean }) {
  const query = useQuery('panel/settings', {})
  const layers = hasProject ? <LayerStates /> : <small>{t('Open a session to see their state in its project.')}</small>
  return <Loaded query={query}>{(settings) => <Form settings={settings} layers={layers} />}</Loaded>
}

function Form({ settings, layers }: { settings: Result<'panel/settings'>; layers: ComponentChildren }) {
  const action = useAction()
  const [edits, setEdits] = useKept<Record<string, SettingValue>>('settings', {})
  const [saved, setSaved] = useState<{ over: object; values: typeof settings.values }>()
  // What was just saved stands until the next answer comes.
  const stored = saved?.over === settings ? saved.values : settings.values
  const changes = Object.fromEntries(Object.entries(edits).filter(([key, value]) => value !== stored[key]))
  const isDirty = Object.keys(changes).length > 0
  const bind = <T extends SettingValue>(key: string) => ({
    value: (edits[key] ?? stored[key]) as T,
    onChange: (value: T) => setEdits((old) => ({ ...old, [key]: value })),
  })
  const save = async (call: Call) => {
    setSaved({ over: settings, values: (await call('panel/settings', { changes })).values })
    // What was changed while the save was out is still to be saved.
    setEdits((now) => Object.fromEntries(Object.entries(now).filter(([key, value]) => value !== edits[key])))
  }
  const onSubmit = (event: Event) => {
    event.preventDefault()
    action.run(save)
  }
  const fixed = settings.fixed_toolset
  return (
    <form class="stack settings" onSubmit={onSubmit}>
      <div class="columns wide">
        <fieldset class="stack tight">
          <legend>{t('What agents are shown')}</legend>
          {SWITCHES.map(([key, label]) => (
            <Check key={key} label={label} {...bind<boolean>(key)} />
          ))}
        </fieldset>
        <fieldset class="stack tight">
          <legend>{t('Agents')}</legend>
          <Check label="Learn pitfalls and record sessions" {...bind<boolean>('learning.enabled')} />
          <Choice<string>
            label="Reminder to leave a summary"
            options={[
              ['never', t('not at all')],
              ['once', t('once')],
              ['always', t('every turn')],
            ]}
            {...bind<string>('agent.remind')}
          />
          <Choice<string>
            label="Toolset"
            options={named(['core', 'full'])}
            {...bind<string>('agent.toolset')}
            {...(fixed && { value: fixed, disabled: true })}
          />
          <small>
            {t(
              fixed
                ? 'The plugin’s own config fixes the toolset.'
                : 'The full set shows every parameter, and adds memory_status and memory_audit.',
            )}
          </small>
        </fieldset>
      </div>
      <fieldset class="stack tight">
        <legend>{t('Ranking weights, from 0 to 1')}</legend>
        <div class="columns narrow">
          {WEIGHTS.map(([key, label]) => (
            <Weight key={key} label={label} {...bind<number>(key)} />
          ))}
        </div>
      </fieldset>
      <Problem failure={action.failure} />
      <div class="row">
        <button type="submit" class="primary" disabled={!isDirty}>
          {t('Save')}
        </button>
        {isDirty && <Button label="Discard" onClick={() => setEdits({})} />}
        <small aria-live="polite">
          {saved && !isDirty && t('Saved. It applies from the next request, in every project.')}
        </small>
      </div>
      <div class="columns wide">
        <section class="stack tight">
          <h3>{t('Optional features')}</h3>
          {layers}
          <small>{t('They are switched on in the settings file.')}</small>
          <Copyable text={settings.file} />
        </section>
        <section class="stack tight">
          <h3>{t('Storage')}</h3>
          <Copyable text={settings.home} />
          <small>
            {t('To move it, stop Postil and your agents, move this folder, and set POSTIL_HOME to the new place.')}
          </small>
        </section>
      </div>
    </form>
  )
}

/** It keeps the text as typed, since “0.0” on the way to “0.05” would be rewritten as a number. */
function Weight({ label, value, onChange }: { label: Phrase; value: number; onChange(value: number): void }) {
  const id = useId()
  const [typed, setTyped] = useState(String(value))
  const onInput = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    setTyped(input.value)
    onChange(Number(input.value))
  }
  return (
    <div class="field">
      <label for={id}>{t(label)}</label>
      <input
        id={id}
        type="number"
        required
        min={0}
        max={1}
        step="any"
        value={Number(typed) === value ? typed : value}
        onInput={onInput}
      />
    </div>
  )
}

function LayerStates() {
  const query = useQuery('memory_status', { limit: 0 })
  return <Loaded query={query}>{({ layers }) => <Layers layers={layers} />}</Loaded>
}
