//! Draws the scaling curves as SVG.

use plotters::prelude::*;

use super::results::{LIMIT, Results, Row, Source};
use crate::cli::terminal::brief;

/// Colours that stay apart for colour-blind readers (Okabe and Ito).
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(230, 159, 0);
const GREY: RGBColor = RGBColor(110, 110, 110);

/// One panel for each workload, with the default kernel.
pub fn draw(results: &Results) -> anyhow::Result<String> {
    let machine = &results.machine;
    let mut workloads: Vec<&str> = results
        .results
        .iter()
        .map(|row| row.workload)
        .filter(|&name| name != LIMIT)
        .collect();
    workloads.dedup();
    let mut svg = String::new();
    let root =
        SVGBackend::with_string(&mut svg, (480 * workloads.len() as u32, 420)).into_drawing_area();
    root.fill(&WHITE)?;
    let title = format!(
        "{}, {} cores, {} kernel",
        machine.cpu, machine.physical_cores, machine.kernel
    );
    for (area, workload) in root
        .titled(&title, ("sans-serif", 18))?
        .split_evenly((1, workloads.len()))
        .iter()
        .zip(workloads)
    {
        let rows = |workload: &str, source: Source| -> Vec<&Row> {
            let wanted = |row: &&Row| {
                row.workload == workload
                    && row.source == source
                    && (workload == LIMIT || row.kernel == machine.kernel)
            };
            results.results.iter().filter(wanted).collect()
        };
        let points = |rows: Vec<&Row>| {
            rows.iter()
                .map(|row| (row.threads as f64, row.entries_per_second))
                .collect::<Vec<_>>()
        };
        let (memory, mapped) = (
            points(rows(workload, Source::Memory)),
            points(rows(workload, Source::Mapped)),
        );
        let Some(&(fewest, base)) = memory.first() else {
            continue;
        };
        let ideal: Vec<_> = memory
            .iter()
            .map(|&(threads, _)| (threads, base * threads / fewest))
            .collect();
        let mut series = vec![
            ("from memory", BLUE, false, memory),
            ("from a mapped file", ORANGE, false, mapped),
            ("ideal scaling", GREY, true, ideal),
        ];
        // A search is so far below the limit that the two cannot share an axis.
        if workload == "rules" {
            series.push((
                "limit: counting lines in memory",
                BLACK,
                false,
                points(rows(LIMIT, Source::Memory)),
            ));
        }
        let all = || series.iter().flat_map(|series| &series.3);
        let (right, top) = (
            all().map(|point| point.0).fold(1.0, f64::max),
            all().map(|point| point.1).fold(1.0, f64::max),
        );

        let mut chart = ChartBuilder::on(area)
            .caption(format!("--require {workload}"), ("sans-serif", 16))
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(64)
            .build_cartesian_2d(fewest - 0.05 * right..1.05 * right, 0.0..1.1 * top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels((right as usize + 1).min(9))
            .y_labels(7)
            .x_label_formatter(&|threads| {
                if threads.fract() == 0.0 {
                    threads.to_string()
                } else {
                    String::new()
                }
            })
            .y_label_formatter(&|rate| brief(*rate))
            .label_style(("sans-serif", 14))
            .x_desc("threads")
            .y_desc("puzzles a second")
            .draw()?;
        for (label, colour, dashed, points) in series {
            let stroke = colour.stroke_width(2);
            if dashed {
                chart.draw_series(DashedLineSeries::new(points, 6, 5, stroke))?
            } else {
                chart.draw_series(LineSeries::new(points, stroke.filled()).point_size(3))?
            }
            .label(label)
            .legend(move |(x, y)| {
                PathElement::new([(x, y), (x + if dashed { 8 } else { 18 }, y)], stroke)
            });
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .label_font(("sans-serif", 14))
            .background_style(WHITE.mix(0.85))
            .draw()?;
    }
    root.present()?;
    drop(root);
    Ok(svg)
}
