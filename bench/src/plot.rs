//! Draws the time of a step against the number of agents.

use std::path::Path;

use plotters::prelude::*;

use crate::Error;
use crate::times::Times;

/// A game's share for its AI, and a whole frame, in milliseconds.
pub(crate) const LIMITS: [f64; 2] = [2.0, 16.6];

pub(crate) fn draw(file: &Path, fights: &[(usize, &Times)]) -> Result<(), Error> {
    let line = |time: fn(&Times) -> f64| {
        Vec::from_iter(fights.iter().map(|(count, times)| (*count as f64, time(times) / 1e6)))
    };
    let lines = [("mean", BLUE, line(Times::mean)), ("99th percentile", RED, line(|times| times.percentile(99)))];
    let points = || lines.iter().flat_map(|(.., points)| points);
    let (agents, time) =
        points().fold((0.0, LIMITS[1]), |(x, y), point| (point.0.clamp(x, f64::MAX), point.1.clamp(y, f64::MAX)));

    let sheet = SVGBackend::new(file, (720, 400)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&sheet)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(50)
        .build_cartesian_2d(0.0..agents * 1.03, 0.0..time * 1.05)?;
    let (font, whole) = (("sans-serif", 16), |value: &f64| format!("{value:.0}"));
    (chart.configure_mesh().max_light_lines(0).label_style(font).x_label_formatter(&whole).y_label_formatter(&whole))
        .x_desc("fighting riflemen")
        .y_desc("ms a step, on one thread")
        .draw()?;
    for limit in LIMITS {
        chart.draw_series(DashedLineSeries::new([(0.0, limit), (agents * 1.03, limit)], 6, 6, BLACK.into()))?;
        chart.draw_series([Text::new(format!("{limit} ms"), (agents * 0.93, limit + time * 0.05), font)])?;
    }
    for (name, colour, points) in lines {
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        chart
            .draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3))?
            .label(name)
            .legend(key);
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(font)
        .background_style(WHITE)
        .draw()?;
    Ok(sheet.present()?)
}
