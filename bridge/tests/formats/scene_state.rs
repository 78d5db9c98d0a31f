//! This module reads what a bridge shows into values that a test can compare.

use throng::Bridge;

/// Describes everything that would be drawn, with one sorted line for each node and a last line for
/// the scene's time and counts.
pub fn describe_scene(bridge: &Bridge) -> Vec<String> {
    let scene = bridge.scene();
    let mut lines: Vec<String> = (scene.all_nodes())
        .map(|node| {
            let playing: Vec<_> = node.playing().collect();
            let state = (node.is_leaving(), node.is_visible(), node.opacity());
            format!("{:?} {state:?} {:.2?} {playing:.4?}", node.owner(), node.world_placement())
        })
        .collect();
    lines.sort();
    lines.push(format!("{:.6} {:?}", scene.time(), scene.counts()));
    lines
}

/// Returns the ids of the live companions in ascending order.
pub fn live_ids(bridge: &Bridge) -> Vec<u64> {
    let nodes = bridge.scene().all_nodes().filter(|node| !node.is_leaving());
    let mut ids: Vec<u64> = nodes.filter_map(|node| node.owner()).collect();
    ids.sort_unstable();
    ids
}
