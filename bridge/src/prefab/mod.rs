//! Prefabs: how to make a companion, and what it does until it is gone.

pub(crate) mod child;
pub(crate) mod compiled;
mod component_set;
pub(crate) mod effect;
pub(crate) mod exit;
pub(crate) mod exit_fall;
mod exit_shader;
mod seat;
mod surface;
pub(crate) mod variety;

use std::sync::Arc;

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Animator, Attachment, Bar, Color, ColorRamp, Footing, Gear, Look, Model, NodeMut, Placement,
};
use throng_sim::Name;

use child::Child;
use component_set::ComponentSet;
use effect::Effect;
use exit::Exit;
use seat::Seat;
use surface::PrefabSurface;
use variety::{Choice, Variety};

pub(crate) type ValueCallback = Arc<dyn Fn(&mut NodeMut<'_>, f32) + Send + Sync>;

/// How to make the companion of each entity whose [`Visual`](throng_sim::Visual) has one name.
///
/// The methods that set its appearance and animation are those of [`Look`], and need a model.
#[derive(Clone, Default)]
#[must_use]
#[doc(alias = "blueprint", alias = "template")]
pub struct Prefab {
    look: Option<Look>,
    /// The first method that needed a model when there was none.
    needed_model: Option<&'static str>,
    variety: Variety,
    surface: PrefabSurface,
    footing: Option<Footing>,
    seats: Vec<Seat>,
    /// It sits on its parent's seat of this name.
    rides: Option<Name>,
    components: ComponentSet,
    children: Vec<Child>,
    value_callbacks: Vec<(Name, ValueCallback)>,
    cues: Vec<(Name, Effect)>,
    exits: Vec<(Option<Name>, Exit)>,
    body_cap: Option<usize>,
    life_sync: bool,
}

impl Prefab {
    /// A companion that shows a model, or a whole [`Look`].
    pub fn new(look: impl Into<Look>) -> Self {
        Self { look: Some(look.into()), ..Self::default() }
    }

    /// A companion with no model, to carry a light, a sound, an emitter or your own components.
    pub fn empty() -> Self {
        Self::default()
    }

    /// Applies [`Look::animator`] to the prefab's look.
    pub fn animator(self, animator: Animator) -> Self {
        self.map_look("animator", |look| look.animator(animator))
    }

    /// Applies [`Look::attach`] to the prefab's look.
    pub fn attach(self, attachment: Attachment) -> Self {
        self.map_look("attach", |look| look.attach(attachment))
    }

    /// Applies [`Look::height`] to the prefab's look.
    pub fn height(self, metres: f32) -> Self {
        self.map_look("height", |look| look.height(metres))
    }

    /// Applies [`Look::offset`] to the prefab's look.
    pub fn offset(self, offset: Placement) -> Self {
        self.map_look("offset", |look| look.offset(offset))
    }

    /// Applies [`Look::hide`] to the prefab's look.
    pub fn hide(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.map_look("hide", |look| look.hide(parts))
    }

    /// Applies [`Look::show_only`] to the prefab's look.
    pub fn show_only(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.map_look("show_only", |look| look.show_only(parts))
    }

    /// Applies [`Look::tint`] to the prefab's look.
    pub fn tint(self, tint: Color) -> Self {
        self.map_look("tint", |look| look.tint(tint))
    }

    /// Applies [`Look::tint_parts`] to the prefab's look.
    pub fn tint_parts(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.map_look("tint_parts", |look| look.tint_parts(parts))
    }

    /// Says how the companion meets the scene's [`Terrain`](crate::Terrain), in place of what its look
    /// says. By default it stands on it. It needs no model.
    pub fn footing(self, footing: Footing) -> Self {
        Self { footing: Some(footing), ..self }
    }

    /// Gives each entity one entry of this list to wear. A part that the list names is hidden on the
    /// entities that get another entry. Call it once for each hand, for the head, and so on.
    ///
    /// Like every `pick_` method, it chooses by the entity's id alone, so an entity looks the same in
    /// every run and replay. An entry that is listed twice is picked twice as often. If the lists of
    /// gear, heights and scales allow over 1,024 mixes, a fixed sample of that many is used.
    ///
    /// ```
    /// use throng::{Attachment, Color, Model, Prefab};
    ///
    /// let held = |model, bone| Some(Attachment::new(model, bone));
    /// let soldier = Prefab::new(Model::soldier())
    ///     .pick_gear([held(Model::sword(), "hand.r"), held(Model::torch(), "hand.r")])
    ///     .pick_gear([held(Model::shield(), "hand.l"), None])
    ///     .pick_height([1.7, 1.8, 1.9])
    ///     .tint_parts(["cloth"])
    ///     .pick_tint([0xc9302c, 0x8f2420].map(Color::hex));
    /// throng::Bridge::new().prefab("soldier", soldier)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("variety", "randomize", "equipment"))]
    pub fn pick_gear(self, gear: impl IntoIterator<Item = impl Into<Gear>>) -> Self {
        self.pick("pick_gear", gear.into_iter().map(|gear| Choice::Gear(gear.into())))
    }

    /// Gives each entity one of these as its [`Look::height`], in metres.
    pub fn pick_height(self, metres: impl IntoIterator<Item = f32>) -> Self {
        self.pick("pick_height", metres.into_iter().map(Choice::Height))
    }

    /// Gives each entity one of these as its [`Look::scale`], to make some broader or slighter.
    pub fn pick_scale(self, scales: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        self.pick("pick_scale", scales.into_iter().map(|scale| Choice::Scale(scale.into())))
    }

    /// Gives each entity one of these tints, in place of the look's. Their alpha is ignored.
    pub fn pick_tint(mut self, tints: impl IntoIterator<Item = Color>) -> Self {
        self.variety.tints = Some(tints.into_iter().collect());
        self.map_look("pick_tint", |look| look)
    }

    /// Gives each companion a clone of a component: a [`Light`](crate::Light), an [`Emitter`](crate::Emitter),
    /// a looping [`Sound`](crate::Sound), a [`Label`](crate::Label), or one of your own. The body keeps it.
    pub fn with(mut self, component: impl Clone + Send + Sync + 'static) -> Self {
        self.components.push(component, false);
        self
    }

    /// Like [`with`](Self::with), but the component is destroyed when the entity dies.
    pub fn while_alive(mut self, component: impl Clone + Send + Sync + 'static) -> Self {
        self.components.push(component, true);
        self
    }

    /// Gives each companion a child node.
    pub fn child(mut self, child: Child) -> Self {
        self.children.push(child);
        self
    }

    /// Runs `apply` with a bound value when the companion appears, and whenever the value changes.
    pub fn on_value(
        mut self,
        name: impl Into<Name>,
        apply: impl Fn(&mut NodeMut<'_>, f32) + Send + Sync + 'static,
    ) -> Self {
        self.value_callbacks.push((name.into(), Arc::new(apply)));
        self
    }

    /// Shows a bar, while the entity lives, that a bound value from 0 to 1 fills.
    pub fn bar(self, name: impl Into<Name>, bar: Bar) -> Self {
        self.while_alive(bar).on_value(name, |node, share| {
            if let Some(bar) = node.get_mut::<Bar>() {
                bar.set_fill(share);
            }
        })
    }

    /// Tints the companion by a bound value.
    pub fn tint_by(self, name: impl Into<Name>, ramp: ColorRamp) -> Self {
        self.on_value(name, move |node, value| node.set_tint(ramp.at(value)))
    }

    /// Takes the companion's opacity from a bound value.
    pub fn opacity_by(self, name: impl Into<Name>) -> Self {
        self.on_value(name, |node, opacity| node.set_opacity(opacity))
    }

    /// Starts an effect at the companion on a cue. Clips for cues belong to [`Animator::on_cue`].
    pub fn on_cue(mut self, cue: impl Into<Name>, effect: Effect) -> Self {
        self.cues.push((cue.into(), effect));
        self
    }

    /// What the companion does after its entity dies. With none, it goes at once. With several,
    /// each entity gets one of them, chosen by its id.
    pub fn exit(mut self, exit: Exit) -> Self {
        self.exits.push((None, exit));
        self
    }

    /// An exit for entities that die with this [`Cause`](throng_sim::Cause).
    pub fn exit_for(mut self, cause: impl Into<Name>, exit: Exit) -> Self {
        self.exits.push((Some(cause.into()), exit));
        self
    }

    /// The most bodies of this prefab that are held. Past it, the oldest fade as soon as their clips end.
    #[doc(alias = "corpse limit")]
    pub fn body_cap(self, bodies: usize) -> Self {
        Self { body_cap: Some(bodies), ..self }
    }

    /// Makes destroying a live companion ask for its entity's despawn at the next tick. This is the
    /// only way in which the scene can change the simulation.
    pub fn life_sync(self) -> Self {
        Self { life_sync: true, ..self }
    }

    fn pick(mut self, method: &'static str, choices: impl Iterator<Item = Choice>) -> Self {
        self.variety.lists.push((method, choices.collect()));
        self.map_look(method, |look| look)
    }

    fn map_look(mut self, method: &'static str, change: impl FnOnce(Look) -> Look) -> Self {
        self.needed_model = self.needed_model.or(self.look.is_none().then_some(method));
        self.look = self.look.map(change);
        self
    }
}

impl From<Model> for Prefab {
    fn from(model: Model) -> Self {
        Self::new(model)
    }
}

impl From<Look> for Prefab {
    fn from(look: Look) -> Self {
        Self::new(look)
    }
}

impl std::fmt::Debug for Prefab {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Prefab")
            .field("model", &self.look.as_ref().map(|look| look.model().name()))
            .finish_non_exhaustive()
    }
}
