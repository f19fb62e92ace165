title: Let members pause their membership
description: |
  A member can pause once per term, for 7 to 90 days, starting today or later. The term is extended by the
  length of the pause, and the door stays shut while it lasts.
language: Java
base:
  build.gradle: |
    plugins { id 'java-library' }

    java { toolchain { languageVersion = JavaLanguageVersion.of(17) } }
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
  AGENTS.md: |
    # Working on gym-members

    - Java 17, no frameworks in the `members` package.
    - Domain objects are immutable records.
    - Every operation that changes a membership calls `AuditLog.record`. Billing disputes are settled from that log.
    - Take the date from the injected `Clock`.
  src/main/java/members/AuditLog.java: |
    package members;

    public interface AuditLog {
        void record(String memberId, String action);
    }
  src/main/java/members/Membership.java: |
    package members;

    import java.time.LocalDate;

    /** Held in memory for one request. {@code lastDay} is the last day of the term on which the member may train. */
    public record Membership(String memberId, LocalDate lastDay) {
        public boolean admits(LocalDate day) {
            return !day.isAfter(lastDay);
        }
    }
  src/main/java/members/Memberships.java: |
    package members;

    import java.time.Clock;
    import java.time.LocalDate;

    public final class Memberships {
        private final Clock clock;
        private final AuditLog audit;

        public Memberships(Clock clock, AuditLog audit) {
            this.clock = clock;
            this.audit = audit;
        }

        public Membership join(String memberId) {
            audit.record(memberId, "joined");
            return new Membership(memberId, LocalDate.now(clock).plusYears(1).minusDays(1));
        }
    }
  src/test/java/members/MembershipsTest.java: |
    package members;

    import static org.junit.Assert.*;

    import java.time.*;
    import org.junit.Test;

    public class MembershipsTest {
        private final Clock clock = Clock.fixed(Instant.parse("2026-01-01T10:00:00Z"), ZoneOffset.UTC);
        private final Memberships memberships = new Memberships(clock, (member, action) -> {});

        @Test
        public void aTermLastsAYear() {
            assertEquals(LocalDate.of(2026, 12, 31), memberships.join("m1").lastDay());
        }
    }
head:
  src/main/java/members/Membership.java: |
    package members;

    import java.time.LocalDate;

    /** Held in memory for one request. {@code lastDay} is the last day of the term on which the member may train. */
    public record Membership(String memberId, LocalDate lastDay, Pause pause) {
        /** The member is away from {@code start} and is back on {@code end}. */
        public record Pause(LocalDate start, LocalDate end) {
            boolean covers(LocalDate day) {
                return day.isAfter(start) && day.isBefore(end);
            }
        }

        public Membership(String memberId, LocalDate lastDay) {
            this(memberId, lastDay, null);
        }

        public boolean admits(LocalDate day) {
            return !day.isAfter(lastDay) && (pause == null || !pause.covers(day));
        }
    }
  src/main/java/members/Memberships.java: |
    package members;

    import java.time.Clock;
    import java.time.LocalDate;

    public final class Memberships {
        private final Clock clock;
        private final AuditLog audit;

        public Memberships(Clock clock, AuditLog audit) {
            this.clock = clock;
            this.audit = audit;
        }

        public Membership join(String memberId) {
            audit.record(memberId, "joined");
            return new Membership(memberId, LocalDate.now(clock).plusYears(1).minusDays(1));
        }

        public Membership pause(Membership membership, LocalDate start, int days) {
            if (membership.pause() != null) {
                throw new IllegalStateException("The membership was already paused in this term");
            }
            if (days < 7 || days > 90) {
                throw new IllegalArgumentException("A pause lasts 7 to 90 days");
            }
            if (start.isBefore(LocalDate.now(clock)) || start.isAfter(membership.lastDay())) {
                throw new IllegalArgumentException("A pause starts between today and the end of the term");
            }
            var pause = new Membership.Pause(start, start.plusDays(days));
            return new Membership(membership.memberId(), membership.lastDay().plusDays(days), pause);
        }
    }
  src/test/java/members/MembershipsTest.java: |
    package members;

    import static org.junit.Assert.*;

    import java.time.*;
    import org.junit.Test;

    public class MembershipsTest {
        private final Clock clock = Clock.fixed(Instant.parse("2026-01-01T10:00:00Z"), ZoneOffset.UTC);
        private final Memberships memberships = new Memberships(clock, (member, action) -> {});

        @Test
        public void aTermLastsAYear() {
            assertEquals(LocalDate.of(2026, 12, 31), memberships.join("m1").lastDay());
        }

        @Test
        public void aPauseShutsTheDoorAndExtendsTheTerm() {
            var paused = memberships.pause(memberships.join("m1"), LocalDate.of(2026, 3, 1), 10);
            assertFalse(paused.admits(LocalDate.of(2026, 3, 10)));
            assertTrue(paused.admits(LocalDate.of(2026, 3, 11)));
            assertEquals(LocalDate.of(2027, 1, 10), paused.lastDay());
        }

        @Test
        public void refusesABadOrSecondPause() {
            var member = memberships.join("m1");
            var start = LocalDate.of(2026, 3, 1);
            assertThrows(IllegalArgumentException.class, () -> memberships.pause(member, start, 91));
            assertThrows(IllegalArgumentException.class, () -> memberships.pause(member, start.minusYears(1), 7));
            var paused = memberships.pause(member, start, 7);
            assertThrows(IllegalStateException.class, () -> memberships.pause(paused, start.plusMonths(2), 7));
        }
    }
findings:
  - path: src/main/java/members/Memberships.java
    quote: |2
              var pause = new Membership.Pause(start, start.plusDays(days));
              return new Membership(membership.memberId(), membership.lastDay().plusDays(days), pause);
    category: convention
    text: >-
      pause changes the membership without calling AuditLog.record, which AGENTS.md demands of every such operation.
  - path: src/main/java/members/Membership.java
    quote: |2
                  return day.isAfter(start) && day.isBefore(end);
    category: correctness
    text: >-
      isAfter leaves out the first day of the pause. The member is admitted on that day, though the term is extended
      for it.
