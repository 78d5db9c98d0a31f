//! Reads from a column such as `type` whether each agent is a person, a bicycle, a car, a bus or a lorry.

use std::collections::BTreeSet;

use super::bodies::named;
use crate::agent::Kind;
use crate::error::excerpt;
use crate::options::ReadOptions;
use crate::trajectories::{Format, Trajectories};

const KEYS: [&str; 8] =
    ["kind", "vclass", "type", "agenttype", "vehicletype", "class", "label", "category"];

/// Refines each agent's kind by its first sample's labels, and says what was assumed.
pub(super) fn set_kinds(data: &mut Trajectories, options: &ReadOptions) {
    let columns: Vec<_> = named(&data.columns, &KEYS).collect();
    let is_sumo = data.format == Format::Sumo;
    let guess = |label: &str| match is_sumo {
        true => Kind::of_sumo_type(label).filter(|&kind| kind != Kind::Person),
        false => Kind::named(label),
    };
    let mut unused: BTreeSet<&str> = options.kinds.keys().map(String::as_str).collect();
    let (mut unknown_types, mut column_of_vehicles) = (BTreeSet::new(), None);
    for agent in &mut data.agents {
        let sample = agent.samples().start;
        let given = columns.iter().filter(|_| !options.kinds.is_empty()).find_map(|column| {
            let number = column.number(sample).map(|number| number.to_string());
            options.kinds.get_key_value(column.label(sample).or(number.as_deref())?)
        });
        let labels = || columns.iter().filter_map(|&column| Some((column, column.label(sample)?)));
        if let Some((label, &kind)) = given {
            unused.remove(label.as_str());
            agent.kind = kind;
        } else if is_sumo && agent.kind == Kind::Person {
            // SUMO itself says who is a person, whatever the type is called.
        } else if let Some((column, kind)) =
            labels().find_map(|(column, label)| Some((column, guess(label)?)))
        {
            agent.kind = kind;
            column_of_vehicles = column_of_vehicles.or((kind != Kind::Person).then_some(column));
        } else if agent.kind == Kind::Car {
            unknown_types.extend(labels().next().map(|(_, label)| label));
        }
    }
    if let Some(column) = column_of_vehicles.filter(|_| !is_sumo) {
        let name = excerpt(&column.name);
        data.assumptions.push(format!("`{name}` is taken to say which agents are vehicles."));
    }
    let list = |labels: BTreeSet<&str>| excerpt(&Vec::from_iter(labels).join(", "));
    if !unknown_types.is_empty() {
        let types = list(unknown_types);
        data.assumptions.push(format!(
            "Vehicles whose type names no known kind are taken for cars: `{types}`."
        ));
    }
    if !unused.is_empty() {
        let labels = list(unused);
        data.warnings.push(format!("A kind is given for a type that no agent has: `{labels}`."));
    }
}
