"""Small PDF files for tests."""


def build_pdf(pages, bookmarks=(), *, locked=False):
    """A PDF with one page per Latin-1 text. `bookmarks` holds (title, page from 1); `locked` asks for a password."""
    page_ids = [5 + 2 * index for index in range(len(pages))]
    mark_ids = [5 + 2 * len(pages) + index for index in range(len(bookmarks))]
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{page} 0 R' for page in page_ids)}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /First {mark_ids[0]} 0 R /Last {mark_ids[-1]} 0 R >>" if bookmarks else "<< >>",
    ]
    for page, text in zip(page_ids, pages, strict=True):
        stream = "BT /F1 10 Tf 12 TL 40 800 Td " + " ".join(f"{_string(line)} '" for line in text.split("\n")) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {page + 1} 0 R"
            " /Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    for mark, (title, page) in zip(mark_ids, bookmarks, strict=True):
        following = f"/Next {mark + 1} 0 R" if mark != mark_ids[-1] else ""
        objects.append(f"<< /Title {_string(title)} /Parent 4 0 R /Dest [{page_ids[page - 1]} 0 R /Fit] {following} >>")

    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>" if locked else ""
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode("latin-1")


def _string(text):
    return "(" + text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)") + ")"
