// A folder's map. The sidecar gives it as text, in which the places are made links here.

import { CodeLink } from './links'

/** The line of a part, which is indented by two spaces for each part that it is in. */
const PART = /^( *)- (\S+\/)(?= |$)/
/** A part, a name in a list of files, or a citation. */
const PLACE =
  /((?<=^ *- )\S+\/(?= |$)|(?<=(?:^Files:|^Documents:| Holds)(?: [^\s,]+,)* )[^\s,]+(?=,|$| \+\d)|[^\s,(]+:\d+\b)/

export function FolderMap({ folder, text }: { folder: string; text: string }) {
  let parts: string[] = []
  const lines = text.split('\n').map((line, index) => {
    const [, indent = '', part] = PART.exec(line) ?? []
    parts = part ? [...parts.slice(0, indent.length / 2), part] : []
    const refOf = (place: string, isPart: boolean) => {
      if (/:\d+$/.test(place) || line.startsWith('Documents:')) return place
      return `${folder}/${parts.join('')}${isPart ? '' : place}`
    }
    // Every second piece is a place.
    const pieces = line.split(PLACE).map((piece, at) =>
      at % 2 === 0 ? (
        piece
      ) : (
        <CodeLink key={at} to={refOf(piece, at === 1 && piece === part)}>
          {piece}
        </CodeLink>
      ),
    )
    return <div key={index}>{pieces}</div>
  })
  return <pre class="map">{lines}</pre>
}
