// Buttons, fields and badges.

import type { ComponentChildren } from 'preact'
import { useEffect, useId, useState } from 'preact/hooks'
import { type Phrase, t } from '../core/language'

const TYPING_PAUSE_MS = 180
const COPIED_MS = 1500

interface ButtonProps {
  label: Phrase
  onClick(): unknown
  tone?: 'primary' | 'danger' | 'link'
  disabled?: boolean
  /** For one that is clicked several times in a row. */
  repeats?: boolean
}

/** A double click counts once, since by its second half another button, or another note's, may be there. */
export function Button({ label, onClick, tone, disabled, repeats }: ButtonProps) {
  return (
    <button
      type="button"
      class={tone}
      disabled={disabled}
      onClick={(event) => (event.detail < 2 || repeats) && onClick()}
    >
      {t(label)}
    </button>
  )
}

export type Tone = 'good' | 'warn' | 'bad' | 'info'

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone ?? ''}`}>{children}</span>
}

interface FieldProps<T> {
  label: Phrase
  value: T
  onChange(value: T): void
}

export function TextField(
  props: FieldProps<string> & { rows?: number; hint?: Phrase; required?: boolean; code?: boolean; date?: boolean },
) {
  const id = useId()
  const shared = {
    id,
    class: props.code ? 'code' : undefined,
    value: props.value,
    required: props.required,
    'aria-describedby': props.hint && `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => props.onChange(event.currentTarget.value),
  }
  const line = props.date ? (
    <input {...shared} type="date" max="9998-12-31" />
  ) : (
    <input {...shared} type="text" autocomplete="off" />
  )
  return (
    <div class="field">
      <label for={id}>{t(props.label)}</label>
      {props.rows ? <textarea {...shared} rows={props.rows} /> : line}
      {props.hint && <small id={`${id}-hint`}>{t(props.hint)}</small>}
    </div>
  )
}

export type Option<T> = readonly [value: T, text: string]

export function named<T extends Phrase>(values: readonly T[]): Option<T>[] {
  return values.map((value) => [value, t(value)])
}

export function Choice<T extends string>(props: FieldProps<T> & { options: Option<T>[]; disabled?: boolean }) {
  const id = useId()
  return (
    <div class="field choice">
      <label for={id}>{t(props.label)}</label>
      <select
        id={id}
        value={props.value}
        disabled={props.disabled}
        onChange={(event) => props.onChange(event.currentTarget.value as T)}
      >
        {props.options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  )
}

export function Check({ label, value, onChange }: FieldProps<boolean>) {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {t(label)}
    </label>
  )
}

/** It reports once typing has paused. */
export function SearchBox({ label, hint = label, value, onChange }: FieldProps<string> & { hint?: Phrase }) {
  const [typed, setTyped] = useState(value)
  useEffect(() => {
    const timer = typed.trim() === value ? undefined : setTimeout(() => onChange(typed.trim()), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed, value, onChange])
  return (
    <input
      type="search"
      aria-label={t(label)}
      placeholder={t(hint)}
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  )
}

/** A path or citation that a click copies. */
export function Copyable({ text, tooltip = true }: { text: string; tooltip?: boolean }) {
  const [outcome, setOutcome] = useState<Phrase>()
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text)
      setOutcome('Copied')
    } catch {
      setOutcome('The browser refused to copy')
    }
    setTimeout(() => setOutcome(undefined), COPIED_MS)
  }
  return (
    <span class="copyable">
      <button type="button" class="code" title={tooltip ? t('Click to copy') : undefined} onClick={copy}>
        {text}
      </button>
      <small aria-live="polite">{outcome && t(outcome)}</small>
    </span>
  )
}

/** For the buttons of a list or of a row of tabs: the arrows, Home and End choose another. */
export function chooseByKey(event: KeyboardEvent, back: string, forward: string) {
  const buttons = [...(event.currentTarget as Element).querySelectorAll('button')]
  const at = buttons.indexOf(event.target as HTMLButtonElement)
  const to = { [back]: at - 1, [forward]: at + 1, Home: 0, End: buttons.length - 1 }[event.key]
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return
  event.preventDefault()
  buttons[to]?.focus()
  buttons[to]?.click()
}
