title: Charge bulky parcels by volumetric weight
description: |
  The carrier now bills the greater of the actual weight and the volumetric weight, at 5000 cubic centimetres
  to the kilogram. Quotes follow the same rule.
language: Java
base:
  build.gradle: |
    plugins { id 'java-library' }

    java { toolchain { languageVersion = JavaLanguageVersion.of(17) } }
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
  src/main/java/rates/Parcel.java: |
    package rates;

    /** A parcel as the packing station measures it: sides in millimetres, weight in grams. */
    public record Parcel(int length, int width, int height, int weight) {
        public Parcel {
            if (Math.min(Math.min(length, width), Math.min(height, weight)) <= 0) {
                throw new IllegalArgumentException("Measurements must be positive");
            }
            if (Math.max(length, Math.max(width, height)) > 1200 || weight > 31_500) {
                throw new IllegalArgumentException("The carrier does not take this parcel");
            }
        }
    }
  src/main/java/rates/Zone.java: |
    package rates;

    public enum Zone {
        DOMESTIC(390, 60),
        EUROPE(890, 180);

        final int baseCents;
        final int centsPerKilogram;

        Zone(int baseCents, int centsPerKilogram) {
            this.baseCents = baseCents;
            this.centsPerKilogram = centsPerKilogram;
        }
    }
  src/main/java/rates/Tariff.java: |
    package rates;

    public final class Tariff {
        public long quoteCents(Parcel parcel, Zone zone) {
            long kilograms = divideRoundingUp(parcel.weight(), 1000);
            return zone.baseCents + kilograms * zone.centsPerKilogram;
        }

        private static long divideRoundingUp(long value, long divisor) {
            return (value + divisor - 1) / divisor;
        }
    }
  src/test/java/rates/TariffTest.java: |
    package rates;

    import static org.junit.Assert.assertEquals;

    import org.junit.Test;

    public class TariffTest {
        private final Tariff tariff = new Tariff();

        @Test
        public void chargesEachStartedKilogram() {
            assertEquals(510, tariff.quoteCents(new Parcel(20, 20, 20, 1001), Zone.DOMESTIC));
        }
    }
head:
  src/main/java/rates/Tariff.java: |
    package rates;

    public final class Tariff {
        private static final long VOLUMETRIC_DIVISOR = 5000;

        public long quoteCents(Parcel parcel, Zone zone) {
            return zone.baseCents + billableKilograms(parcel) * zone.centsPerKilogram;
        }

        static long billableKilograms(Parcel parcel) {
            long actual = divideRoundingUp(parcel.weight(), 1000);
            long volume = (long) parcel.length() * parcel.width() * parcel.height();
            long volumetric = divideRoundingUp(volume, VOLUMETRIC_DIVISOR);
            return Math.max(actual, volumetric);
        }

        private static long divideRoundingUp(long value, long divisor) {
            return (value + divisor - 1) / divisor;
        }
    }
  src/test/java/rates/TariffTest.java: |
    package rates;

    import static org.junit.Assert.assertEquals;

    import org.junit.Test;

    public class TariffTest {
        private final Tariff tariff = new Tariff();

        @Test
        public void chargesEachStartedKilogram() {
            assertEquals(510, tariff.quoteCents(new Parcel(20, 20, 20, 1001), Zone.DOMESTIC));
        }

        @Test
        public void billsALightParcelByVolume() {
            assertEquals(12, Tariff.billableKilograms(new Parcel(50, 40, 30, 2000)));
        }

        @Test
        public void billsADenseParcelByWeight() {
            assertEquals(15, Tariff.billableKilograms(new Parcel(50, 40, 30, 15_000)));
        }
    }
findings:
  - path: src/main/java/rates/Tariff.java
    quote: |2
              long volume = (long) parcel.length() * parcel.width() * parcel.height();
              long volumetric = divideRoundingUp(volume, VOLUMETRIC_DIVISOR);
    category: correctness
    text: >-
      Parcel's sides are millimetres, but the divisor of 5000 is for cubic centimetres. The volumetric weight is
      1000 times too high: a box of 500 by 400 by 300 mm is billed as 12,000 kg instead of 12.
