import zipfile
from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from staffdesk.errors import Invalid, NotFound
from staffdesk.persistence.tables import hr


def pdf(*pages, password=None):
    def dictionary(**entries):
        named = {f"/{k}": NameObject(v) if isinstance(v, str) else v for k, v in entries.items()}
        return DictionaryObject({NameObject(key): value for key, value in named.items()})

    writer = PdfWriter()
    font = dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for lines in pages:
        page, stream = writer.add_blank_page(595, 842), ContentStream(None, writer)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
        shown = " ".join(f"({line}) Tj 0 -20 Td" for line in lines)
        stream.set_data(f"BT /F 12 Tf 50 800 Td {shown} ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(file := BytesIO())
    return file.getvalue()


def passages(admin):
    return [(row.section, row.page, row.text) for row in admin.rows(hr.policy_passages)]


def test_a_pdf_is_cited_by_document_section_and_page(admin, recwarn):
    first = [
        "Acme",
        "1. Hours",
        "Work begins at nine in the morning.",
        "2. Sick leave",
        "Tell us by ten.",
        "1",
    ]
    data = pdf(
        first, ["Acme", "Bring a certificate after two days of illness.", "2"], ["Acme", "3"], []
    )
    report = admin.importer.run("Handbook.pdf", data)
    assert (report.layout, report.records, report.added) == ("policy", 3, 3)
    assert "4" in report.notes[0]
    assert not recwarn.list
    admin.csv("工号,姓名", "7,张伟")
    best = admin.ask("search_policy", "7", query="certificate")["passages"][0]
    assert (best["document"], best["section"], best["page"]) == ("Handbook", "2. Sick leave", 2)


def test_a_word_document_is_split_at_its_heading_styles(admin):
    def paragraph(text, style="a"):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    body = (
        paragraph("差旅", "1")
        + paragraph("住宿每晚 400 元。")
        + paragraph("婚假", "1")
        + paragraph("十天。")
    )
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {namespace}>{body}</w:document>")
        archive.writestr("word/styles.xml", '<w:style w:styleId="1"><w:name w:val="heading 1"/>')
    admin.importer.run("制度.docx", file.getvalue())
    assert passages(admin) == [("差旅", None, "住宿每晚 400 元。"), ("婚假", None, "十天。")]


def test_chinese_text_is_split_by_chapter_and_article(admin):
    text = "第一章 休假\n第一条 年假按工龄计算，最多15天。\n"
    text += "第二条 病假\n1. 须提供证明。\n第二章 附则\n本制度由人事部解释。"
    admin.importer.run("制度.txt", text.encode("gb18030"))
    assert passages(admin) == [
        ("第一章 休假 › 第一条", None, "年假按工龄计算，最多15天。"),
        ("第一章 休假 › 第二条 病假", None, "1. 须提供证明。"),
        ("第二章 附则", None, "本制度由人事部解释。"),
    ]


@pytest.mark.parametrize("body", ["Leave is granted. " * 400, "假" * 3000, "word " * 2000], ids=len)
def test_a_long_section_is_cut_into_passages_and_loses_nothing(admin, body):
    admin.csv("# Leave", body, name="leave.md")
    texts = [text for _, _, text in passages(admin)]
    assert max(len(text.encode()) for text in texts) <= 1500
    assert "".join(texts).replace(" ", "") == body.replace(" ", "")


def test_a_new_version_replaces_the_old_and_no_other_document(admin):
    admin.csv("# 婚假", "三天。", name="员工手册2026.md")
    admin.csv("# 住宿", "四百元。", name="差旅制度.md")
    assert admin.csv("# 婚假", "三天。", name="员工手册2026.md").added == 0
    report = admin.csv("# 婚假", "十天。", name="员工手册_2027版 v2.md")
    assert (report.added, report.updated) == (0, 1)
    assert [text for _, _, text in passages(admin)] == ["十天。", "四百元。"]
    admin.importer.remove_document("差旅制度")
    assert [each.name for each in admin.importer.documents()] == ["员工手册_2027版 v2"]
    with pytest.raises(NotFound):
        admin.importer.remove_document("差旅制度")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pdf([], ["Scanned by app"]), "scan.pdf has no text"),
        (pdf(["Work begins at nine in the morning."], password="p"), "password"),
        (b"%PDF-1.7 and no more", "damaged"),
        (pdf([f"Ann 99000019900101001{n} 9000" for n in range(6)]), "every employee could read it"),
    ],
    ids=["scan", "locked", "damaged", "personal"],
)
def test_a_document_that_cannot_serve_as_policy_is_refused(admin, data, words):
    with pytest.raises(Invalid, match=words):
        admin.importer.run("scan.pdf", data)
    assert not admin.importer.documents()
