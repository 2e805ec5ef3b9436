// A folder's map. The sidecar gives it as text, in which the places are made links here.

import { CodeLink } from './links'

/** A part of the folder, at the start of its line. */
const PART = /^- (\S+\/)(?= |$)/
/** A part, a name in the list of a folder's files, or a citation. */
const PLACE = /((?<=^- )\S+\/(?= |$)|(?<=(?:^Files:| Holds)(?: [^\s,]+,)* )[^\s,]+(?=,|$| \+\d)|[^\s,(]+:\d+\b)/

export function FolderMap({ folder, text }: { folder: string; text: string }) {
  return (
    <pre class="map">
      {text.split('\n').map((line, index) => (
        <div key={index}>
          {line.split(PLACE).map((piece, at) => {
            if (at % 2 === 0) return piece
            const part = PART.exec(line)?.[1] ?? ''
            const to = /:\d+$/.test(piece) ? piece : `${folder}/${at === 1 && piece === part ? '' : part}${piece}`
            return (
              <CodeLink key={at} to={to}>
                {piece}
              </CodeLink>
            )
          })}
        </div>
      ))}
    </pre>
  )
}
