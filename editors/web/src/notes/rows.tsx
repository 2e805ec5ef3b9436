// A form's list of like items, such as steps or attempts.

import { useLayoutEffect, useRef } from 'preact/hooks'
import { type Phrase, t } from '../core/language'
import { Button, Choice, named, TextField } from '../parts/controls'

interface Props<Row> {
  label: Phrase
  rows: Row[]
  blank: NoInfer<Row>
  columns: [name: keyof Row & string, label: Phrase, choices?: readonly Phrase[]][]
  onChange(rows: Row[]): void
}

export function Rows<Row extends Record<string, string | undefined>>(props: Props<Row>) {
  const { label, rows, blank, columns, onChange } = props
  const group = useRef<HTMLFieldSetElement>(null)
  const hasAdded = useRef(false)
  useLayoutEffect(() => {
    if (hasAdded.current) group.current?.querySelector<HTMLElement>('.entry:last-of-type textarea')?.focus()
    hasAdded.current = false
  })
  const add = () => {
    hasAdded.current = true
    onChange([...rows, blank])
  }
  const remove = (index: number) => {
    // The last row's button goes with it.
    if (index === rows.length - 1) group.current?.querySelector<HTMLElement>(':scope > button')?.focus()
    onChange(rows.toSpliced(index, 1))
  }
  return (
    <fieldset ref={group} class="rows">
      <legend>{t(label)}</legend>
      {rows.map((row, index) => (
        <div key={index} class="entry">
          {columns.map(([name, label, choices]) => {
            const field = { label, onChange: (value: string) => onChange(rows.with(index, { ...row, [name]: value })) }
            return choices ? (
              <Choice<string> key={name} {...field} value={row[name] ?? choices[0] ?? ''} options={named(choices)} />
            ) : (
              <TextField key={name} {...field} value={row[name] ?? ''} rows={1} />
            )
          })}
          <Button label="Remove" tone="link" onClick={() => remove(index)} />
        </div>
      ))}
      <Button label="Add" repeats tone="link" onClick={add} />
    </fieldset>
  )
}
