//! The views, and what they all have in common: panes, focus and zoom.

mod clipping;
mod columns;
mod elm;
mod em;
mod form;
mod map;
mod methods;
mod overview;
mod sweep;
mod waiting;
mod workers;

use ratatui::layout::Rect;

use super::keys::{self, About, Binding, Key};
use super::session::{Session, Step, narration};
use super::widgets::Pen;

/// Every view, in the order of `ViewId`.
pub(super) fn all() -> Vec<Box<dyn AnyView>> {
    vec![
        Framed::<overview::Overview>::boxed(),
        Framed::<map::MapView>::boxed(),
        Framed::<em::EmView>::boxed(),
        Framed::<elm::ElmView>::boxed(),
        Framed::<workers::WorkersView>::boxed(),
        Framed::<sweep::SweepView>::boxed(),
        Framed::<clipping::ClippingView>::boxed(),
        Framed::<methods::MethodsView>::boxed(),
        Framed::<columns::ColumnsView>::boxed(),
    ]
}

/// One screen. Keys become actions, `act` and `refresh` change state, and drawing only reads.
pub(crate) trait View: Default + 'static {
    type Pane: Copy + PartialEq;
    type Action: Copy + 'static;

    const NAME: &'static str;

    /// The view's part of the key table.
    fn keys() -> Vec<Binding<Self::Action>>;

    /// The panes in the order of Tab; the first has the focus at first. A pane with no room gets an
    /// empty area, and fills the screen when Tab reaches it.
    fn layout(&self, area: Rect, session: &Session) -> Vec<(Self::Pane, Rect)>;

    /// Draws one pane, frame included, at whatever size it is given.
    fn draw(&self, pane: Self::Pane, pen: &mut Pen, area: Rect, session: &Session);

    /// Carries out a key that was pressed while `pane` had the focus.
    fn act(&mut self, action: Self::Action, pane: Self::Pane, session: &mut Session);

    /// The one pane that shows what `action` does, if there is one. It is given the focus, since it
    /// may be out of sight.
    fn pane_of(_action: Self::Action) -> Option<Self::Pane> {
        None
    }

    /// Starts and collects background work. It runs before each draw while the view is shown.
    fn refresh(&mut self, _session: &mut Session) {}

    /// Takes a step of the timeline, and returns whether there was anywhere to go. A view with a
    /// timeline of its own overrides this and [`Self::status`].
    fn step(&mut self, step: Step, session: &mut Session) -> bool {
        session.step(step)
    }

    /// Where the timeline stands, and what just happened.
    fn status(&self, session: &Session) -> (String, String) {
        narration::status(session)
    }

    /// While this is true, keys and pasted text go to the two methods below.
    fn is_typing(&self) -> bool {
        false
    }

    fn type_key(&mut self, _key: Key, _session: &mut Session) {}

    fn paste(&mut self, _text: &str) {}
}

/// A view of any type, with its focus.
pub(super) trait AnyView {
    fn name(&self) -> &'static str;
    fn keys(&self) -> Vec<About>;
    fn is_typing(&self) -> bool;
    fn press(&mut self, key: Key, area: Rect, session: &mut Session);
    fn paste(&mut self, text: &str);
    fn move_focus(&mut self, forward: bool, area: Rect, session: &Session);
    fn toggle_zoom(&mut self);
    fn step(&mut self, step: Step, session: &mut Session) -> bool;
    fn status(&self, session: &Session) -> (String, String);
    fn refresh(&mut self, session: &mut Session);
    fn draw(&self, pen: &mut Pen, area: Rect, session: &Session);
}

struct Framed<V: View> {
    view: V,
    focus: Option<V::Pane>,
    is_zoomed: bool,
}

impl<V: View> Framed<V> {
    /// Below this size, panes are shown one at a time.
    const ROOM_FOR_SEVERAL: (u16, u16) = (64, 15);

    fn boxed() -> Box<dyn AnyView> {
        Box::new(Self { view: V::default(), focus: None, is_zoomed: false })
    }

    /// The panes, and the place among them of the one that has the focus.
    fn panes(&self, area: Rect, session: &Session) -> (Vec<(V::Pane, Rect)>, usize) {
        let panes = self.view.layout(area, session);
        let focus = panes.iter().position(|pane| Some(pane.0) == self.focus).unwrap_or(0);
        (panes, focus)
    }
}

impl<V: View> AnyView for Framed<V> {
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn keys(&self) -> Vec<About> {
        keys::describe(&V::keys())
    }

    fn is_typing(&self) -> bool {
        self.view.is_typing()
    }

    fn press(&mut self, key: Key, area: Rect, session: &mut Session) {
        if self.view.is_typing() {
            return self.view.type_key(key, session);
        }
        let (panes, focus) = self.panes(area, session);
        if let (Some(action), Some(&(pane, _))) =
            (keys::action_for(&V::keys(), key), panes.get(focus))
        {
            self.focus = V::pane_of(action).or(self.focus);
            self.view.act(action, pane, session);
        }
    }

    fn paste(&mut self, text: &str) {
        if self.view.is_typing() {
            self.view.paste(text);
        }
    }

    fn move_focus(&mut self, forward: bool, area: Rect, session: &Session) {
        let (panes, focus) = self.panes(area, session);
        let step = if forward { 1 } else { panes.len().saturating_sub(1) };
        self.focus = panes.iter().cycle().nth(focus + step).map(|pane| pane.0);
    }

    fn toggle_zoom(&mut self) {
        self.is_zoomed = !self.is_zoomed;
    }

    fn step(&mut self, step: Step, session: &mut Session) -> bool {
        self.view.step(step, session)
    }

    fn status(&self, session: &Session) -> (String, String) {
        self.view.status(session)
    }

    fn refresh(&mut self, session: &mut Session) {
        self.view.refresh(session);
    }

    fn draw(&self, pen: &mut Pen, area: Rect, session: &Session) {
        let (panes, focus) = self.panes(area, session);
        let Some(&(focused, its_area)) = panes.get(focus) else { return };
        let is_cramped =
            area.width < Self::ROOM_FOR_SEVERAL.0 || area.height < Self::ROOM_FOR_SEVERAL.1;
        let is_alone = self.is_zoomed || is_cramped || its_area.is_empty();
        let has_keys = pen.focused;
        for (pane, area) in if is_alone { vec![(focused, area)] } else { panes } {
            pen.focused = has_keys && pane == focused;
            if !area.is_empty() {
                self.view.draw(pane, pen, area, session);
            }
        }
    }
}
