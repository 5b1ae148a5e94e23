//! Light writing on dark film, and what only looks like it.

use scribe_imaging::Imaging;

use super::{fixtures::made, grey};

const WRITING: [&str; 2] = [
    "text ink.v The_ferry_leaves_at_nine\nand_comes_back_by_noon --dpi 200",
    "embed ink.v light.v 30 160 600 400",
];

/// The shade that a model sees at this place.
async fn seen(commands: &[&str], place: (u32, u32)) -> u8 {
    let scan = made(&[&WRITING, commands].concat());
    let raster = Imaging::default().decode(scan).await.unwrap();
    grey(&raster.encode().await.bytes)[place][0]
}

#[tokio::test]
async fn a_negative_is_read_as_its_positive() {
    let faint = "linear light.v out.jpg 0.4 70 --uchar";
    let on_clear_film = "embed light.v out.png 100 100 800 600 --extend white";

    assert_eq!(seen(&["copy light.v out.png"], (9, 9)).await, 255);
    assert_eq!(seen(&[faint], (9, 9)).await, 185);
    assert_eq!(seen(&[on_clear_film], (110, 110)).await, 255);
}

#[tokio::test]
async fn a_dark_leaf_and_a_small_one_on_black_cloth_stay_as_they_are() {
    let dark_leaf = "linear light.v out.png --uchar -- -0.3 90";
    let on_cloth = [
        "invert light.v leaf.v",
        "embed leaf.v out.png 300 300 1800 1400",
    ];

    assert_eq!(seen(&[dark_leaf], (9, 9)).await, 90);
    assert_eq!(seen(&on_cloth, (310, 310)).await, 255);
}
