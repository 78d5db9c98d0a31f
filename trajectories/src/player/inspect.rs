//! Answers questions about the agents that a player shows.

use throng::glam::{DVec2, Vec2};
use throng_trajectory_reader::Kind;

use super::Player;
use crate::axes::on_plan;

impl Player {
    /// Returns each agent that is present, with its position in metres on the data's axes. The
    /// positions are read back from the scene, so they are the ones that are drawn.
    pub fn positions(&self) -> impl Iterator<Item = (usize, DVec2)> {
        self.plot.figures.iter().filter_map(|figure| {
            let node = self.scene().node(self.plot.crowd.bridge.companion(figure.id)?)?;
            let position = on_plan(node.world_placement().translation);
            Some((figure.id as usize, self.trajectories().on_file_axes(position)))
        })
    }

    /// Returns the agent at a pixel, counted from the top left of the picture.
    pub fn pick(&self, pixel: Vec2) -> Option<usize> {
        self.plot.crowd.bridge.pick(pixel, self.plot.options.size).map(|id| id as usize)
    }

    /// Draws a ring over one agent, or with `None` over nobody.
    pub fn highlight(&mut self, agent: Option<usize>) {
        self.plot.highlighted = agent.map(|agent| agent as u64);
        self.plot.apply_camera();
    }

    /// Returns the id by which [`Options::follow`](crate::Options::follow) finds an agent. It looks
    /// through every agent.
    ///
    /// # Panics
    /// If there is no such agent.
    pub fn id_to_follow(&self, agent: usize) -> String {
        let data = self.trajectories();
        let id = data.agents()[agent].id().to_string();
        if data.find(&id) == Some(agent) { id } else { format!("vehicle:{id}") }
    }

    /// Returns what is known of an agent at the time that is shown, as names and texts.
    ///
    /// # Panics
    /// If there is no such agent.
    pub fn describe(&self, agent: usize) -> Vec<(String, String)> {
        let data = self.trajectories();
        let known = &data.agents()[agent];
        let (first, last) = known.span();
        let mut rows = vec![("id", known.id().to_string())];
        rows.extend(
            (known.kind() != Kind::Person).then(|| ("kind", format!("{:?}", known.kind()))),
        );
        rows.push(("present", format!("{first:.2} to {last:.2} s")));
        let height = known.height().filter(|_| data.column("height").is_none());
        rows.extend(height.map(|height| ("height", format!("{height:.2} m"))));
        if let Some((figure, state)) = self.motion().figure(agent, self.time) {
            let DVec2 { x, y } = data.on_file_axes(state.position);
            rows.push(("x, y", format!("{x:.2}, {y:.2} m")));
            rows.push(("derived speed", format!("{:.2} m/s", figure.speed)));
            rows.push((
                "heading",
                format!("{:.0}°", figure.heading.to_degrees().round().rem_euclid(360.0).abs()),
            ));
            for column in data.columns() {
                let unit = column.unit().unwrap_or_default();
                let number = column.number(state.sample).map(|number| format!("{number} {unit}"));
                let text = number.or_else(|| column.label(state.sample).map(str::to_owned));
                rows.extend(text.map(|text| (column.name(), text)));
            }
        }
        rows.into_iter().map(|(name, text)| (name.to_owned(), text)).collect()
    }
}
