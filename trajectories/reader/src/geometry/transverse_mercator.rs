//! Turns the metres of a UTM or other transverse Mercator map back into degrees, by Krüger's series to the
//! third order on the WGS 84 ellipsoid.

use glam::DVec2;

const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
/// The ellipsoid's third flattening.
const N: f64 = FLATTENING / (2.0 - FLATTENING);
const RECTIFYING_RADIUS: f64 = EQUATORIAL_RADIUS / (1.0 + N) * (1.0 + N * N / 4.0);
const BETA: [f64; 3] = [
    N * (0.5 - N * (2.0 / 3.0 - N * 37.0 / 96.0)),
    N * N * (1.0 / 48.0 + N / 15.0),
    N * N * N * 17.0 / 480.0,
];
const DELTA: [f64; 3] =
    [N * (2.0 - N * (2.0 / 3.0 + N * 2.0)), N * N * (7.0 / 3.0 - N * 1.6), N * N * N * 56.0 / 15.0];

pub(crate) struct TransverseMercator {
    /// In degrees.
    central_meridian: f64,
    scale: f64,
    /// Where the central meridian crosses the equator on the map.
    false_origin: DVec2,
}

impl TransverseMercator {
    /// Reads a PROJ string such as `+proj=utm +zone=32 +ellps=WGS84`. It is `None` for any other projection.
    pub(crate) fn parse(parameters: &str) -> Option<Self> {
        let text =
            |key: &str| parameters.split_whitespace().find_map(|word| word.strip_prefix(key));
        let number = |key: &str| text(key).and_then(|text| text.parse::<f64>().ok());
        if !matches!(text("+ellps="), None | Some("WGS84" | "GRS80")) {
            return None;
        }
        match text("+proj=")? {
            "utm" => Some(Self {
                central_meridian: number("+zone=")? * 6.0 - 183.0,
                scale: 0.9996,
                false_origin: DVec2::new(
                    500_000.0,
                    if text("+south").is_some() { 10_000_000.0 } else { 0.0 },
                ),
            }),
            "tmerc" | "etmerc" => {
                let scale = number("+k=").or(number("+k_0=")).unwrap_or(1.0);
                let north_of_equator =
                    scale * meridian_arc(number("+lat_0=").unwrap_or(0.0).to_radians());
                let (x, y) = (number("+x_0=").unwrap_or(0.0), number("+y_0=").unwrap_or(0.0));
                let false_origin = DVec2::new(x, y - north_of_equator);
                Some(Self {
                    central_meridian: number("+lon_0=").unwrap_or(0.0),
                    scale,
                    false_origin,
                })
            }
            _ => None,
        }
    }

    /// The longitude and latitude of an easting and a northing.
    pub(crate) fn degrees(&self, point: DVec2) -> DVec2 {
        let map = (point - self.false_origin) / (self.scale * RECTIFYING_RADIUS);
        let orders = [2.0, 4.0, 6.0];
        let sphere = orders.into_iter().zip(BETA).fold(map, |sphere, (order, beta)| {
            let DVec2 { x, y } = map * order;
            sphere - beta * DVec2::new(y.cos() * x.sinh(), y.sin() * x.cosh())
        });
        let conformal = (sphere.y.sin() / sphere.x.cosh()).asin();
        let correction: f64 = orders
            .into_iter()
            .zip(DELTA)
            .map(|(order, delta)| delta * (order * conformal).sin())
            .sum();
        let longitude = self.central_meridian + sphere.x.sinh().atan2(sphere.y.cos()).to_degrees();
        DVec2::new(longitude, (conformal + correction).to_degrees())
    }
}

/// The metres from the equator to a latitude in radians, by Helmert's series.
fn meridian_arc(latitude: f64) -> f64 {
    let terms = [
        (2.0, -1.5 * N + 9.0 / 16.0 * N.powi(3)),
        (4.0, 15.0 / 16.0 * N * N),
        (6.0, -35.0 / 48.0 * N.powi(3)),
    ];
    RECTIFYING_RADIUS
        * (latitude
            + terms.into_iter().map(|(order, size)| size * (order * latitude).sin()).sum::<f64>())
}
