//! Draws the scaling curves as SVG.

use std::io::Write;

use console::truncate_str;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::results::{BenchInput, LIMIT, Results, Timing};
use crate::cli::output::Destination;
use crate::cli::view::terminal::{brief, harmless};

// Colours that stay apart for colour-blind readers (Okabe and Ito).
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(230, 159, 0);
const VERMILION: RGBColor = RGBColor(213, 94, 0);
const GREY: RGBColor = RGBColor(150, 150, 150);

const PANEL_WIDTH: u32 = 520;
const HEIGHT: u32 = 460;
const TITLE_FONT: (&str, u32) = ("sans-serif", 18);
const LABEL_FONT: (&str, u32) = ("sans-serif", 14);
const LEGEND_LINE_LENGTH: i32 = 18;
/// The radius of the ring around a disturbed figure.
const RING_SIZE: u32 = 7;
/// The axis runs this many times as high as the curves, so that the legend hides none of them.
const HEADROOM: f64 = 1.5;
const MOST_THREAD_LABELS: usize = 9;
/// As many characters as fit above a panel.
const LONGEST_CAPTION: usize = 64;

/// A number of threads, and the puzzles a second on them.
type Point = (f64, f64);

struct Curve {
    label: &'static str,
    stroke: ShapeStyle,
    /// The radius of the dot on each point.
    dot_size: u32,
    points: Vec<Point>,
    /// Those that the table marks too.
    disturbed: Vec<Point>,
}

/// Writes one panel for each workload, with the default kernel.
pub fn write(results: &Results, mut file: Destination) -> anyhow::Result<Destination> {
    let mut svg = String::new();
    draw(results, &mut svg)?;
    file.write_all(svg.as_bytes())?;
    Ok(file)
}

fn draw(results: &Results, svg: &mut String) -> anyhow::Result<()> {
    let of_kernel = results
        .rows
        .iter()
        .filter(|row| row.kernel == results.machine.kernel);
    let mut workloads: Vec<&str> = of_kernel.map(|row| row.workload).collect();
    workloads.dedup();

    let size = (PANEL_WIDTH * workloads.len() as u32, HEIGHT);
    let page = SVGBackend::with_string(svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    let machine = &results.machine;
    let title = format!(
        "{}, {} cores, {} kernel",
        machine.cpu, machine.physical_cores, machine.kernel
    );
    let body = page.margin(8, 0, 0, 0).titled(&title, TITLE_FONT)?;
    let panels = body.split_evenly((1, workloads.len()));
    for (panel, workload) in panels.iter().zip(workloads) {
        let puzzles = harmless(&results.input.puzzles_of(workload));
        let caption = format!("--require {workload}, on {puzzles}");
        let caption = truncate_str(&caption, LONGEST_CAPTION, "…");
        draw_panel(panel, &caption, curves(results, workload))?;
    }
    page.present()?;
    Ok(())
}

fn curves(results: &Results, workload: &str) -> Vec<Curve> {
    let from_memory = measured(
        "from memory",
        BLUE,
        &rows(results, workload, BenchInput::Memory),
    );
    let from_a_file = rows(results, workload, BenchInput::Mapped);
    let mut curves = Vec::from_iter(ideal(&from_memory.points));
    curves.push(from_memory);
    curves.push(measured("from a mapped file", ORANGE, &from_a_file));
    // A search is so far below the limit that the two cannot share an axis.
    if workload == "rules" {
        let limit = rows(results, LIMIT, BenchInput::Memory);
        curves.push(measured("limit: counting lines in memory", BLACK, &limit));
    }
    curves
}

fn rows<'r>(results: &'r Results, workload: &str, source: BenchInput) -> Vec<&'r Timing> {
    let is_rival = |row: &Timing| row.workload != LIMIT && row.kernel != results.machine.kernel;
    let rows = results.rows.iter().filter(|row| !is_rival(row));
    rows.filter(|row| row.workload == workload && row.source == source)
        .collect()
}

fn measured(label: &'static str, colour: RGBColor, rows: &[&Timing]) -> Curve {
    let point = |row: &&Timing| (row.threads as f64, row.entries_per_second);
    let disturbed = rows.iter().filter(|row| row.disturbed);
    Curve {
        label,
        stroke: colour.stroke_width(2).filled(),
        dot_size: 3,
        points: rows.iter().map(point).collect(),
        disturbed: disturbed.map(point).collect(),
    }
}

/// One unbroken segment. Dashes or more points would each be rounded to a pixel, and bend it.
fn ideal(measured: &[Point]) -> Option<Curve> {
    let &(one_thread, rate) = measured.first()?;
    let &(most_threads, _) = measured.last()?;
    Some(Curve {
        label: "ideal scaling",
        stroke: GREY.stroke_width(1),
        dot_size: 0,
        points: vec![(one_thread, rate), (most_threads, rate * most_threads)],
        disturbed: Vec::new(),
    })
}

fn draw_panel(
    panel: &DrawingArea<SVGBackend<'_>, Shift>,
    caption: &str,
    curves: Vec<Curve>,
) -> anyhow::Result<()> {
    let mut most_threads: f64 = 1.0;
    let mut fastest: f64 = 1.0;
    for &(threads, rate) in curves.iter().flat_map(|curve| &curve.points) {
        most_threads = most_threads.max(threads);
        fastest = fastest.max(rate);
    }
    let padding = 0.05 * most_threads;
    let mut chart = ChartBuilder::on(panel)
        .caption(caption, LABEL_FONT)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(64)
        .build_cartesian_2d(
            1.0 - padding..most_threads + padding,
            0.0..HEADROOM * fastest,
        )?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .x_labels(MOST_THREAD_LABELS.min(most_threads as usize + 1))
        .y_labels(7)
        .x_label_formatter(&thread_label)
        .y_label_formatter(&|rate| brief(*rate))
        .label_style(LABEL_FONT)
        .x_desc("threads")
        .y_desc("puzzles a second")
        .draw()?;
    let disturbed: Vec<Point> = curves
        .iter()
        .flat_map(|curve| curve.disturbed.clone())
        .collect();
    for curve in curves {
        let stroke = curve.stroke;
        chart
            .draw_series(LineSeries::new(curve.points, stroke).point_size(curve.dot_size))?
            .label(curve.label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + LEGEND_LINE_LENGTH, y)], stroke));
    }
    if !disturbed.is_empty() {
        chart
            .draw_series(
                disturbed
                    .into_iter()
                    .map(|point| Circle::new(point, RING_SIZE, VERMILION)),
            )?
            .label("! disturbed: measure again")
            .legend(|(x, y)| Circle::new((x + LEGEND_LINE_LENGTH / 2, y), RING_SIZE, VERMILION));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(LABEL_FONT)
        .background_style(WHITE.mix(0.85))
        .draw()?;
    Ok(())
}

fn thread_label(threads: &f64) -> String {
    if threads.fract() == 0.0 {
        threads.to_string()
    } else {
        String::new()
    }
}
