// An anchor's code before and now. Lines far from any change are folded, so the change is the first thing seen.

import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { type Phrase, t } from '../core/language'
import type { CodeLine, Comparison } from '../core/notes'

const LEAST_FOLDED = 4
const LEAD_PIXELS = 80

export function CodeComparison({ comparison: { before, now, is_cut } }: { comparison: Comparison }) {
  const [isWhole, setWhole] = useState(false)
  const folding = { isWhole, onUnfold: () => setWhole(true) }
  return (
    <>
      {is_cut && (
        <p class="notice warn">
          {t('Only the start of this long code was kept, and git has no copy. A change beyond that is not marked.')}
        </p>
      )}
      <div class="comparison">
        <Code label="Before" lines={before} Mark="del" {...folding} />
        <Code label="Now" lines={now} Mark="ins" {...folding} />
      </div>
    </>
  )
}

interface CodeProps {
  label: Phrase
  lines: CodeLine[]
  Mark: 'del' | 'ins'
  isWhole: boolean
  onUnfold(): void
}

function Code({ label, lines, Mark, isWhole, onUnfold }: CodeProps) {
  const pane = useRef<HTMLPreElement>(null)
  useLayoutEffect(() => {
    const change = pane.current?.querySelector<HTMLElement>(Mark)
    if (change) pane.current?.scrollTo({ top: change.offsetTop - LEAD_PIXELS })
  }, [isWhole, JSON.stringify(lines)])
  return (
    <figure aria-label={t(label)}>
      <figcaption>{t(label)}</figcaption>
      <pre ref={pane}>
        {runsOf(lines).map((run, at) =>
          !isWhole && run[0]?.is_folded && run.length >= LEAST_FOLDED ? (
            <button key={at} type="button" class="link" onClick={onUnfold}>
              {t('⋯ {count} unchanged lines', { count: run.length })}
            </button>
          ) : (
            run.map(({ text, differs }, index) => {
              const Line = differs ? Mark : 'span'
              return <Line key={`${at} ${index}`}>{`${text}\n`}</Line>
            })
          ),
        )}
        {lines.length === 0 && <small>{t('code not found')}</small>}
      </pre>
    </figure>
  )
}

/** Neighbouring lines that are all folded, or all not. */
function runsOf(lines: CodeLine[]) {
  const runs: CodeLine[][] = []
  for (const line of lines) {
    const last = runs.at(-1)
    if (last && last[0]?.is_folded === line.is_folded) last.push(line)
    else runs.push([line])
  }
  return runs
}
