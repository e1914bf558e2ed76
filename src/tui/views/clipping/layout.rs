//! Which of the panes fit, and where.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::Pane;
use super::abilities::Rate;

/// Rows of panes, as many as fit. Those left over get no room, and are reached with Tab.
pub(super) fn arrange(area: Rect) -> Vec<(Pane, Rect)> {
    // Scenes of 20 blocks a side fit these frames exactly, at full and at half size.
    let (picture_width, picture_height) =
        if area.width >= 116 && area.height >= 42 { (42, 22) } else { (22, 12) };
    let [top, rest] = Layout::vertical([Length(picture_height), Fill(1)]).areas(area);
    let pictures = [Length(picture_width), Length(picture_width), Fill(1)];
    let [scene, mosaic, mut findings] = Layout::horizontal(pictures).areas(top);
    let mut waiting = vec![
        Pane::Loss,
        Pane::Gain,
        Pane::Protocols,
        Pane::Scores,
        Pane::EstimatedLoss,
        Pane::EstimatedGain,
        Pane::Abilities(Rate::Sensitivity),
        Pane::Abilities(Rate::Specificity),
    ];
    let mut rows = Vec::new();
    if findings.width >= 70 && findings.height >= 22 {
        let [above, below] = Layout::vertical([Length(8), Fill(1)]).areas(findings);
        findings = above;
        rows.push(below);
    } else if findings.width < 24 {
        findings = Rect::default();
    }
    let heights = match rest.height {
        ..20 => vec![Fill(1)],
        20..32 if !rows.is_empty() => vec![Fill(1), Length(9)],
        20..32 => vec![Fill(1); 2],
        _ => vec![Fill(1), Fill(1), Length(9)],
    };
    rows.extend(Layout::vertical(heights).split(rest).iter());
    let mut panes = vec![(Pane::Scene, scene), (Pane::Mosaic, mosaic)];
    for row in rows {
        // Each row takes the first panes that fit in it.
        let mut room = row.width;
        let fits = |pane: &mut Pane| {
            let is_low =
                row.height < 10 && !matches!(pane, Pane::Loss | Pane::Gain | Pane::Abilities(_));
            let left = room.checked_sub(least_width(*pane)).filter(|_| !is_low);
            left.inspect(|&left| room = left).is_some()
        };
        let placed: Vec<_> = waiting.extract_if(.., fits).collect();
        let areas =
            Layout::horizontal(placed.iter().map(|&pane| Fill(least_width(pane)))).split(row);
        panes.extend(placed.into_iter().zip(areas.iter().copied()));
    }
    panes.insert(2, (Pane::Findings { hidden: waiting.len() }, findings));
    panes.extend(waiting.into_iter().map(|pane| (pane, Rect::default())));
    panes
}

fn least_width(pane: Pane) -> u16 {
    match pane {
        Pane::Scores => 62,
        Pane::Abilities(_) => 56,
        Pane::Protocols => 42,
        Pane::EstimatedLoss | Pane::EstimatedGain => 28,
        _ => 32,
    }
}

/// As much of the view as there is room for beside the form.
pub(super) fn arrange_on_overview(area: Rect) -> Vec<(Pane, Rect)> {
    if area.width >= 72 {
        return arrange(area);
    }
    let [top, bottom] = Layout::vertical([Length(12), Fill(1)]).areas(area);
    let [scene, findings] = Layout::horizontal([Length(22), Fill(1)]).areas(top);
    let [loss, gain] = Layout::horizontal([Fill(1); 2]).areas(bottom);
    vec![
        (Pane::Scene, scene),
        (Pane::Findings { hidden: 0 }, findings),
        (Pane::Loss, loss),
        (Pane::Gain, gain),
    ]
}
