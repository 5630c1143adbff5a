// The layout of a report. Its text arrives as JSON strings, which are shown and never evaluated.
// It imports no package, and opens only the figures that are handed over with it.

#let report = json(bytes(sys.inputs.report))
#let (ink, quiet, accent) = (rgb("1b2733"), rgb("566472"), rgb("005f94"))
#let (faint, pale, amber) = (rgb("dde3e9"), rgb("e8f2f8"), rgb("fdf0d0"))

#set document(title: report.title, author: if report.author == "" { () } else { report.author })
#set text(
  font: ("Arial", "Liberation Sans", "Libertinus Serif"), // the last comes with Typst
  size: 10pt, fill: ink, lang: "en", region: "gb", hyphenate: false,
)
#set par(leading: 0.6em, spacing: 0.95em)
#set page(
  width: report.page_mm.first() * 1mm,
  height: report.page_mm.last() * 1mm,
  margin: report.margin_mm * 1mm,
  footer: context text(8pt, quiet)[
    #report.running_title #h(1fr) Page #counter(page).display("1 of 1", both: true)
  ],
)
#show title: set text(20pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(14pt, accent)
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 3): set text(10pt, quiet)
#show heading.where(level: 3): set block(above: 1.3em, below: 0.7em)
#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, above: 0pt, below: 0pt,
  align(left, text(9pt)[*#it.supplement #it.counter.display().* #it.body]))

// A word that is wider than its place would run over its neighbours.
#let wrapped(words, width) = words.replace(
  regex("\S{" + str(calc.max(4, calc.floor(width / 1.5))) + ",}"),
  found => found.text.clusters().join("\u{200b}"),
)
#let full-width = report.page_mm.first() - 2 * report.margin_mm
#let prose(words) = wrapped(words, full-width / 3)
#let small(words) = block(above: 0.7em, width: 100%, align(left, text(8pt, quiet, prose(words))))

#let paragraph(it) = {
  let body = [#if it.lead != "" [#strong(it.lead) ]#prose(it.text)]
  let callout = block.with(width: 100%, inset: (x: 8pt, y: 7pt), breakable: it.text.len() > 2000)
  if it.tone == "finding" { callout(sticky: true, fill: pale, stroke: (left: 2pt + accent), body) }
  else if it.tone == "warning" {
    // Several in a row make one box.
    let join = if it.follows-its-like { (above: -3pt, inset: (x: 8pt, top: 2pt, bottom: 7pt)) }
    callout(fill: amber, ..join, text(9pt, body))
  }
  else if it.tone == "quiet" { block(sticky: true, text(9pt, quiet, body)) }
  else { par(body) }
}

#let facts(it) = {
  set text(8.5pt)
  block(breakable: it.rows.len() > 10, grid(
    columns: (32mm, 1fr), row-gutter: 0.75em,
    ..it.rows.map(((name, value)) => (text(quiet, name), wrapped(value, full-width - 65))).flatten(),
  ))
}

#let in-column(words, column, indent: 0) = {
  let left = column.indent_mm + indent
  let fitted = wrapped(words, column.width_mm - left - 3)
  if left == 0 { fitted } else { pad(left: left * 1mm, fitted) }
}

#let cells(row, columns) = {
  let cell = table.cell.with(breakable: row.cells.any(words => words.len() > 300))
  if row.role == "band" {
    table.header(level: 2, cell(colspan: columns.len(), fill: pale, strong(row.cells.first())))
  } else {
    row.cells.zip(columns).enumerate().map(((place, (words, column))) => cell(
      fill: if row.role == "open" and place >= columns.len() - 2 { amber },
      in-column(words, column, indent: if row.role == "indented" and place == 0 { 3.5 } else { 0 }),
    ))
  }
}

#let tabulated(it) = {
  show figure: set block(breakable: true)
  show figure.caption: set par(spacing: 0pt)
  set figure.caption(position: top)
  block(breakable: not it.stays_whole, above: 1.4em, below: 1.4em, {
    figure(kind: table, caption: prose(it.caption), {
      set text(if it.is_dense { 7.5pt } else { 9pt })
      table(
        columns: it.columns.map(column => column.width_mm * 1mm),
        align: it.columns.map(column => if column.is_numeric { right } else { left }),
        inset: (x: 1.5mm, y: 1.5mm),
        stroke: (_, y) => (top: if y == 0 { 0.8pt + ink } else { 0.4pt + faint }),
        table.header(
          ..it.columns.map(column => table.cell(
            align: bottom, stroke: (bottom: 0.5pt + ink),
            strong(in-column(column.heading, column)),
          )),
        ),
        ..it.rows.map(row => cells(row, it.columns)).flatten(),
        table.hline(stroke: 0.8pt + ink),
      )
    })
    if it.note != "" { v(-0.8em); small(it.note) }
  })
}

#let pictured(it) = block(breakable: false, above: 1.4em, below: 1.4em, grid(
  columns: it.figures.map(each => each.width_mm * 1mm),
  column-gutter: 1fr,
  ..it.figures.map(each => {
    let number = str(each.number)
    let picture = image.with("figure-" + number + ".pdf", alt: each.description)
    let (width, tallest) = (each.width_mm * 1mm, report.tallest_figure_mm * 1mm)
    figure(kind: image, caption: prose(each.caption), context {
      let whole = picture(width: width)
      if measure(whole).height > tallest { picture(height: tallest) } else { whole }
    })
    if report.cautions.at(number) != "" { small(report.cautions.at(number)) }
  }),
))

#let headed(it) = {
  if it.starts_page { pagebreak(weak: true) }
  heading(level: it.level, prose(it.text))
}

#title(wrapped(report.title, full-width / 3))
#text(quiet, prose(report.subtitle))
#line(length: 100%, stroke: 0.8pt + accent)

#let layouts = (
  heading: headed, paragraph: paragraph, facts: facts, table: tabulated, figures: pictured,
)
#for (before, each) in ((:), ..report.blocks).windows(2) {
  let follows-its-like = before.at("tone", default: none) == each.at("tone", default: auto)
  layouts.at(each.kind)((..each, follows-its-like: follows-its-like))
}
